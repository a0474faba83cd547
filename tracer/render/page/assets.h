/* The files of viewer/, as strings. */
#ifndef IMPORTTRACE_RENDER_PAGE_ASSETS_H
#define IMPORTTRACE_RENDER_PAGE_ASSETS_H

extern const char viewer_page[], viewer_palette[], viewer_style[], viewer_script[];

#endif
