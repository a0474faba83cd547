/* Modules whose absence has a well-known cause. */
#include "analysis/doctor/installed/distributions.h"
#include "analysis/doctor/installed/installed.h"
#include "base/memory.h"

static const char old_python[] = "Change the code that needs it";
static const char from_backport[] = "Take it from typing_extensions, or use a newer Python";
static const char new_python[] = "Use a newer Python";

static const struct known_name names[] = {
    {"BaseHTTPServer", "http.server", NAME_RENAMED, 0},
    {"ConfigParser", "configparser", NAME_RENAMED, 0},
    {"HTMLParser", "html.parser", NAME_RENAMED, 0},
    {"Queue", "queue", NAME_RENAMED, 0},
    {"SimpleHTTPServer", "http.server", NAME_RENAMED, 0},
    {"SocketServer", "socketserver", NAME_RENAMED, 0},
    {"StringIO", "io", NAME_RENAMED, 0},
    {"Tkinter", "tkinter", NAME_RENAMED, 0},
    {"__builtin__", "builtins", NAME_RENAMED, 0},
    {"cPickle", "pickle", NAME_RENAMED, 0},
    {"cStringIO", "io", NAME_RENAMED, 0},
    {"exceptions", "builtins", NAME_RENAMED, 0},
    {"httplib", "http.client", NAME_RENAMED, 0},
    {"urllib2", "urllib.request", NAME_RENAMED, 0},
    {"urlparse", "urllib.parse", NAME_RENAMED, 0},

    {"binhex", old_python, NAME_REMOVED, 11},
    {"asyncio.coroutine", "Use async def", NAME_REMOVED, 11},
    {"inspect.getargspec", "Use inspect.signature", NAME_REMOVED, 11},
    {"inspect.formatargspec", "Use inspect.signature", NAME_REMOVED, 11},
    {"configparser.SafeConfigParser", "Use ConfigParser", NAME_REMOVED, 12},
    {"pkgutil.ImpImporter", "Use importlib", NAME_REMOVED, 12},
    {"ssl.wrap_socket", "Use SSLContext.wrap_socket", NAME_REMOVED, 12},
    {"ast.Num", "Use ast.Constant", NAME_REMOVED, 14},
    {"ast.Str", "Use ast.Constant", NAME_REMOVED, 14},
    {"pkgutil.find_loader", "Use importlib.util.find_spec", NAME_REMOVED, 14},
    {"pkgutil.get_loader", "Use importlib.util.find_spec", NAME_REMOVED, 14},
    {"nis", old_python, NAME_REMOVED, 13},
    {"ossaudiodev", old_python, NAME_REMOVED, 13},
    {"spwd", old_python, NAME_REMOVED, 13},
    {"asynchat", "Use asyncio", NAME_REMOVED, 12},
    {"asyncore", "Use asyncio", NAME_REMOVED, 12},
    {"distutils", "Install setuptools, which provides it", NAME_REMOVED, 12},
    {"imp", "Use importlib", NAME_REMOVED, 12},
    {"smtpd", "Use aiosmtpd", NAME_REMOVED, 12},
    {"aifc", old_python, NAME_REMOVED, 13},
    {"audioop", "Install audioop-lts, which provides it", NAME_REMOVED, 13},
    {"cgi", "Install legacy-cgi, which provides it", NAME_REMOVED, 13},
    {"cgitb", "Install legacy-cgi, which provides it", NAME_REMOVED, 13},
    {"chunk", old_python, NAME_REMOVED, 13},
    {"crypt", old_python, NAME_REMOVED, 13},
    {"imghdr", old_python, NAME_REMOVED, 13},
    {"lib2to3", old_python, NAME_REMOVED, 13},
    {"mailcap", old_python, NAME_REMOVED, 13},
    {"nntplib", old_python, NAME_REMOVED, 13},
    {"pipes", "Use shlex.quote and subprocess", NAME_REMOVED, 13},
    {"sndhdr", old_python, NAME_REMOVED, 13},
    {"sunau", old_python, NAME_REMOVED, 13},
    {"telnetlib", old_python, NAME_REMOVED, 13},
    {"uu", "Use base64", NAME_REMOVED, 13},
    {"xdrlib", old_python, NAME_REMOVED, 13},
    {"sre_compile", "Use re", NAME_REMOVED, 15},
    {"sre_constants", "Use re", NAME_REMOVED, 15},
    {"sre_parse", "Use re", NAME_REMOVED, 15},

    {"tomllib", "Install tomli and import that, or use a newer Python", NAME_ADDED, 11},
    {"datetime.UTC", "Use datetime.timezone.utc", NAME_ADDED, 11},
    {"enum.StrEnum", new_python, NAME_ADDED, 11},
    {"typing.NotRequired", from_backport, NAME_ADDED, 11},
    {"typing.Self", from_backport, NAME_ADDED, 11},
    {"typing.override", from_backport, NAME_ADDED, 12},
    {"itertools.batched", new_python, NAME_ADDED, 12},
    {"typing.TypeIs", from_backport, NAME_ADDED, 13},
    {"warnings.deprecated", from_backport, NAME_ADDED, 13},
    {"annotationlib", new_python, NAME_ADDED, 14},
    {"compression", new_python, NAME_ADDED, 14},
    {"concurrent.interpreters", new_python, NAME_ADDED, 14},
    {"string.templatelib", new_python, NAME_ADDED, 14},

    {"Crypto", "pycryptodome", NAME_OF_PROJECT, 0},
    {"MySQLdb", "mysqlclient", NAME_OF_PROJECT, 0},
    {"OpenSSL", "pyOpenSSL", NAME_OF_PROJECT, 0},
    {"PIL", "pillow", NAME_OF_PROJECT, 0},
    {"attr", "attrs", NAME_OF_PROJECT, 0},
    {"bs4", "beautifulsoup4", NAME_OF_PROJECT, 0},
    {"cv2", "opencv-python", NAME_OF_PROJECT, 0},
    {"dateutil", "python-dateutil", NAME_OF_PROJECT, 0},
    {"decouple", "python-decouple", NAME_OF_PROJECT, 0},
    {"docx", "python-docx", NAME_OF_PROJECT, 0},
    {"dotenv", "python-dotenv", NAME_OF_PROJECT, 0},
    {"fitz", "PyMuPDF", NAME_OF_PROJECT, 0},
    {"git", "GitPython", NAME_OF_PROJECT, 0},
    {"google.protobuf", "protobuf", NAME_OF_PROJECT, 0},
    {"jose", "python-jose", NAME_OF_PROJECT, 0},
    {"jwt", "PyJWT", NAME_OF_PROJECT, 0},
    {"kafka", "kafka-python", NAME_OF_PROJECT, 0},
    {"pkg_resources", "'setuptools<81'", NAME_OF_PROJECT, 0},
    {"rest_framework", "djangorestframework", NAME_OF_PROJECT, 0},
    {"serial", "pyserial", NAME_OF_PROJECT, 0},
    {"skimage", "scikit-image", NAME_OF_PROJECT, 0},
    {"sklearn", "scikit-learn", NAME_OF_PROJECT, 0},
    {"slugify", "python-slugify", NAME_OF_PROJECT, 0},
    {"telegram", "python-telegram-bot", NAME_OF_PROJECT, 0},
    {"yaml", "PyYAML", NAME_OF_PROJECT, 0},
    {"zmq", "pyzmq", NAME_OF_PROJECT, 0},
};

const struct known_name *known_name(const char *module)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(names[i].name, module) == 0)
            return &names[i];
    return NULL;
}

const char *module_of_project(const char *project)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].change == NAME_OF_PROJECT && is_same_project(names[i].instead, project))
            return names[i].name;
    return NULL;
}

bool is_collection_class(const char *name)
{
    return TEXT_IS_ONE_OF(name, "Callable", "Container", "Hashable", "Iterable", "Iterator",
                          "Mapping", "MutableMapping", "MutableSequence", "MutableSet", "Sequence",
                          "Set", "Sized");
}
