export const BANNED = /\bvery\b/i;
