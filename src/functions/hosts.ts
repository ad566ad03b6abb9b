// Defines every host function, on a thread that binds nothing itself.
import "./resolve.ts";
import "./scalar/sequence.ts";
