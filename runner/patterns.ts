/** The source of a regular expression that matches just this text. `RegExp.escape`, which Node 20 lacks. */
export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
