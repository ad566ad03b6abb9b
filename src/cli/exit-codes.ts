export const EXIT_FAILURE = 1;
export const EXIT_USAGE = 2;
/** With the signal's number added, as a shell reports it. */
export const EXIT_SIGNALLED = 128;
