#include "trace/read/utf16.h"

#include <errno.h>
#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

struct converter {
    FILE *source;
    iconv_t iconv;
    size_t left; /* bytes of `input` not yet converted */
    char input[BUFSIZ];
};

static ssize_t convert(void *cookie, char *buffer, size_t size)
{
    struct converter *self = cookie;
    char *in = self->input, *out = buffer;
    self->left += fread(in + self->left, 1, sizeof self->input - self->left, self->source);
    bool is_damaged =
        iconv(self->iconv, &in, &self->left, &out, &size) == (size_t)-1 && errno == EILSEQ;
    memmove(self->input, in, self->left);
    return out == buffer && (is_damaged || ferror(self->source)) ? -1 : out - buffer;
}

static int release(void *cookie)
{
    struct converter *self = cookie;
    iconv_close(self->iconv);
    free(self);
    return 0;
}

FILE *utf16_open(FILE *source)
{
    iconv_t iconv = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)iconv == -1)
        return NULL;
    struct converter *self = memory_array(1, sizeof *self);
    *self = (struct converter){.source = source, .iconv = iconv};
    return memory_checked(
        fopencookie(self, "r", (cookie_io_functions_t){.read = convert, .close = release}));
}
