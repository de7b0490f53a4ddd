export function meanOf(values: ArrayLike<number>): number {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at];
  return sum / values.length;
}

/** The sum of the values' distances from their mean, each to an even power. */
export function centredSum(values: ArrayLike<number>, power: 2 | 4): number {
  const mean = meanOf(values);
  let sum = 0;
  for (let at = 0; at < values.length; at++) {
    const square = (values[at] - mean) * (values[at] - mean);
    sum += power === 2 ? square : square * square;
  }
  return sum;
}

/** Of a sample of two or more. */
export function varianceOf(values: ArrayLike<number>): number {
  return centredSum(values, 2) / (values.length - 1);
}
