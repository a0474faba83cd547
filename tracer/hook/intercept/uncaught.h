/* The exception that ends the program. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_UNCAUGHT_H
#define IMPORTTRACE_HOOK_INTERCEPT_UNCAUGHT_H

/* Records it, once, if the interpreter has left one in sys. */
void uncaught_look(void);

#endif
