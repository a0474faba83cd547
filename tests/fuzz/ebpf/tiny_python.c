/* The least that passes for CPython 3.12. tests/fuzz/seeds/elf/tiny-python is made from it:
 *
 *     cc -shared -fPIC -nostdlib -s -Wl,-Bsymbolic,-z,noseparate-code,-z,norelro,--build-id=none
 *
 * and tiny-python-aarch64 likewise, with aarch64-linux-gnu-gcc -march=armv8.5-a and
 * -z,max-page-size=4096.
 */
#define FUNCTION(name, body)                                                                       \
    void name(void);                                                                               \
    __asm__(".text\n.globl " #name "\n" #name ": .cfi_startproc\n" body "\n.cfi_endproc")

#ifdef __aarch64__
FUNCTION(Py_GetVersion, "ret");
FUNCTION(PyImport_ImportModuleLevelObject,
         "bti c\nstp x29, x30, [sp, -16]!\nret\nb Py_GetVersion\nret");
FUNCTION(acquire_lock, "bl Py_GetVersion\nret");
FUNCTION(release_lock, "paciasp\nautiasp\nret");
FUNCTION(execute, "cbz x0, 1f\nb 1f\n1: b Py_GetVersion");
#else
#define PUSH "push %rbx\n.cfi_def_cfa_offset 16\n"
#define RETURN ".cfi_remember_state\npop %rbx\n.cfi_def_cfa_offset 8\nret\n.cfi_restore_state\n"

FUNCTION(Py_GetVersion, "ret");
/* The byte of `ret` is also in the middle of an instruction. */
FUNCTION(PyImport_ImportModuleLevelObject, "endbr64\n" PUSH "mov %eax, %ebx\n" RETURN RETURN);
FUNCTION(acquire_lock, "sub $8, %rsp\ncall Py_GetVersion\nadd $8, %rsp\nret");
FUNCTION(release_lock, "xor %eax, %eax\nret");
FUNCTION(execute, PUSH RETURN);
#endif

struct method {
    const char *name;
    void (*function)(void);
    long flags, documentation;
};

struct {
    const char *name;
    long documentation, size;
    struct method *methods;
} definitions[] = {
    {"_thread", 0, 0, (struct method[]){{"acquire_lock", Py_GetVersion, 0, 0}, {0}}},
    {"_imp", 0, 0,
     (struct method[]){
         {"acquire_lock", acquire_lock, 0, 0}, {"release_lock", release_lock, 0, 0}, {0}}},
#ifdef __aarch64__
    {"_imp", 0, 0, (struct method[]){{"exec_builtin", execute, 0, 0}, {0}}},
#else
    {"builtins", 0, -1, (struct method[]){{"exec", execute, 0, 0}, {0}}},
#endif
};

struct member {
    const char *name;
    long type, offset, flags, documentation;
};

struct type {
    long header[3];
    const char *name;
    long size, slots[16], flags, more_slots[8];
    struct member *members;
};

#define MEMBERS(...)                                                                               \
    .members = (struct member[])                                                                   \
    {                                                                                              \
        __VA_ARGS__,                                                                               \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }
#define AT(member, bytes)                                                                          \
    {                                                                                              \
        .name = #member, .offset = (bytes)                                                         \
    }

struct type PyUnicode_Type = {.name = "str", .size = 64, .flags = 1 << 28};
struct type PyBytes_Type = {.size = 33}, PyTuple_Type = {.size = 24};
struct type PyList_Type = {.size = 40}, PyDict_Type = {.size = 48};
struct type PyModule_Type = {MEMBERS(AT(__dict__, 16))};
struct type PyCode_Type = {
    .size = 192,
    MEMBERS(AT(co_filename, 112), AT(co_name, 120), AT(co_firstlineno, 68), AT(co_linetable, 136))};
static struct type error = {MEMBERS(AT(msg, 72), AT(name, 80))};
struct type *PyExc_ImportError = &error, *PyExc_SyntaxError = &error;

const long Py_Version = 0x030c04c2;
long _PyRuntime = 1, _Py_NoneStruct = 1;
const char *stdlib_module_names[] = {"__future__", "os", "zoneinfo"};
