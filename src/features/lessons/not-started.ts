/** What a shell exits with when it could not start the program. */
export const NOT_STARTED = [126, 127];
