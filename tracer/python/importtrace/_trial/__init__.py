"""What `importtrace fix` runs inside the interpreter of the program that it edits."""
