#include "common/cli/media_type.h"

#include "common/base/array.h"

#include <string.h>
#include <strings.h>

#define UTF8 "; charset=utf-8"

static const struct {
    const char *extension, *media_type;
} media_types[] = {
    { "html", "text/html" UTF8 },
    { "htm", "text/html" UTF8 },
    { "css", "text/css" UTF8 },
    { "js", "text/javascript" UTF8 },
    { "mjs", "text/javascript" UTF8 },
    { "txt", "text/plain" UTF8 },
    { "md", "text/markdown" UTF8 },
    { "csv", "text/csv" UTF8 },
    { "json", "application/json" },
    { "map", "application/json" },
    { "webmanifest", "application/manifest+json" },
    { "xml", "application/xml" },
    { "pdf", "application/pdf" },
    { "wasm", "application/wasm" },
    { "svg", "image/svg+xml" },
    { "png", "image/png" },
    { "jpg", "image/jpeg" },
    { "jpeg", "image/jpeg" },
    { "gif", "image/gif" },
    { "webp", "image/webp" },
    { "avif", "image/avif" },
    { "ktx2", "image/ktx2" },
    { "ico", "image/vnd.microsoft.icon" },
    { "cur", "image/x-icon" },
    { "woff", "font/woff" },
    { "woff2", "font/woff2" },
    { "ttf", "font/ttf" },
    { "otf", "font/otf" },
    { "mp3", "audio/mpeg" },
    { "m4a", "audio/mp4" },
    { "ogg", "audio/ogg" },
    { "opus", "audio/ogg" },
    { "flac", "audio/flac" },
    { "wav", "audio/wav" },
    { "mp4", "video/mp4" },
    { "webm", "video/webm" },
    { "gltf", "model/gltf+json" },
    { "glb", "model/gltf-binary" },
};

const char *media_type_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(media_types); i++)
        if (strcasecmp(dot + 1, media_types[i].extension) == 0)
            return media_types[i].media_type;
    return "application/octet-stream";
}
