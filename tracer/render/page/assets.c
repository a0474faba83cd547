#include "render/page/assets.h"

#define FILE_BYTES(path) ".incbin \"" path "\"\n"
#define EMBED(name, contents)                                                                      \
    __asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name ":\n" contents    \
            ".byte 0\n.popsection")

EMBED(viewer_page, FILE_BYTES("viewer/page.html"));
EMBED(viewer_palette, FILE_BYTES("viewer/palette.css"));
EMBED(viewer_style, FILE_BYTES("viewer/layout.css") FILE_BYTES("viewer/parts.css")
                        FILE_BYTES("viewer/answers.css") FILE_BYTES("viewer/views.css")
                            FILE_BYTES("viewer/details.css"));
EMBED(viewer_script, FILE_BYTES("viewer.inc"));
