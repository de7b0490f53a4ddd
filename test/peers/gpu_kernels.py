"""Reads SavedModels as text, and prints each op with its types, and whether TensorFlow has a GPU kernel for it."""

import json
import sys

import tensorflow
from google.protobuf import text_format
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python.framework import kernels, op_def_registry


def allows(choices, value):
    field = value.WhichOneof("value")
    return getattr(value, field) in getattr(choices, field)


assert tensorflow.test.is_built_with_cuda()
found = {}
for text in json.load(sys.stdin):
    for node in text_format.Parse(text, saved_model_pb2.SavedModel()).meta_graphs[0].graph_def.node:
        specs = op_def_registry.get(node.op).attr
        values = {spec.name: node.attr[spec.name] if spec.name in node.attr else spec.default_value for spec in specs}
        types = [f"{key}={tensorflow.as_dtype(value.type).name}" for key, value in values.items() if value.type]
        name = " ".join([node.op, *types])
        if name not in found:
            found[name] = any(
                kernel.device_type in ("GPU", "DEFAULT")
                and all(allows(rule.allowed_values.list, values[rule.name]) for rule in kernel.constraint)
                for kernel in kernels.get_registered_kernels_for_op(node.op).kernel
            )
json.dump(found, sys.stdout)
