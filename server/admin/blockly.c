/* Serves Blockly's files. It is large and optional, so it is installed beside the program and not
 * built into it. */
#include "common/cli/installation.h"
#include "common/cli/media_type.h"
#include "server/admin/routes.h"

enum { MAX_ASSET_BYTES = 4 << 20 };

static const char *const assets[] = {
    "/blockly/blockly_compressed.js",    "/blockly/msg/en.js",
    "/blockly/media/dropdown-arrow.svg", "/blockly/media/delete-icon.svg",
    "/blockly/media/resize-handle.svg",  "/blockly/media/sprites.png",
    "/blockly/media/handclosed.cur",     "/blockly/media/handdelete.cur",
    "/blockly/media/handopen.cur",
};

bool blockly_match(api_call *self, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(assets); i++) {
        size_t *index = strcmp(assets[i], path) == 0 ? api_state(self, sizeof i) : NULL;
        if (index) {
            *index = i;
            return true;
        }
    }
    return false;
}

void blockly_render(api_call *self)
{
    size_t index = *(size_t *)self->state;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/share/tickwire%s", installation_prefix(), assets[index]);
    game_files files = { 0 };
    if (game_files_read(&files, path, MAX_ASSET_BYTES)) {
        self->content_type = media_type_of(path);
        self->bytes = self->text = files.all.items[0].bytes;
        self->size = files.all.items[0].size;
        files.all.items[0].bytes = NULL;
    } else {
        api_set_refusal(self, HTTP_NOT_FOUND, "this build has no Blockly");
    }
    game_files_free(&files);
}
