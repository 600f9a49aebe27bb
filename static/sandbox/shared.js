// The words that a program's worker shares with the supervisor, as indexes of an Int32Array.
export const [ANSWERED, LENGTH, ALERT, CLOSED] = [0, 1, 2, 3];
