/* Text in the system's sans-serif font. Recent lines are kept as textures. */
#include "tools/view/canvas.h"

#include "common/base/text.h"

#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINE = 320, KEPT_LINES = 1024 };

typedef struct kept_line {
    char text[MAX_LINE];
    typeface face;
    SDL_Texture *texture;
    int width, height;
} kept_line;

struct lettering {
    TTF_Font *fonts[TYPEFACE_COUNT];
    kept_line lines[KEPT_LINES]; /* by hash; a line replaces another that has its place */
};

static TTF_Font *open_font(const char *name, int size)
{
    FcPattern *wanted = FcNameParse((const FcChar8 *)name);
    if (!wanted)
        return NULL;
    FcConfigSubstitute(NULL, wanted, FcMatchPattern);
    FcDefaultSubstitute(wanted);
    FcPattern *found = FcFontMatch(NULL, wanted, &(FcResult){ 0 });
    FcPatternDestroy(wanted);
    if (!found)
        return NULL;

    FcChar8 *path;
    bool has_file = FcPatternGetString(found, FC_FILE, 0, &path) == FcResultMatch;
    TTF_Font *font = has_file ? TTF_OpenFont((const char *)path, size) : NULL;
    FcPatternDestroy(found);
    if (font)
        TTF_SetFontHinting(font, TTF_HINTING_LIGHT);
    return font;
}

lettering *lettering_create(error *problem)
{
    lettering *self = calloc(1, sizeof *self);
    if (!self || TTF_Init() != 0) {
        free(self);
        error_set(problem, "cannot start SDL2_ttf");
        return NULL;
    }
    self->fonts[PLAIN] = open_font("sans-serif", 14);
    self->fonts[SMALL] = open_font("sans-serif", 12);
    self->fonts[BOLD] = open_font("sans-serif:bold", 14);
    self->fonts[LARGE] = open_font("sans-serif:bold", 24);
    FcFini();
    if (self->fonts[PLAIN] && self->fonts[SMALL] && self->fonts[BOLD] && self->fonts[LARGE])
        return self;
    lettering_destroy(self);
    error_set(problem, "cannot find a font: install one, such as DejaVu Sans");
    return NULL;
}

void lettering_destroy(lettering *self)
{
    if (!self)
        return;
    for (int i = 0; i < KEPT_LINES; i++)
        if (self->lines[i].texture)
            SDL_DestroyTexture(self->lines[i].texture);
    for (int i = 0; i < TYPEFACE_COUNT; i++)
        TTF_CloseFont(self->fonts[i]);
    TTF_Quit();
    free(self);
}

/* In white, to be tinted as it is drawn. Text of no width has no texture. */
static const kept_line *find_line(canvas *on, typeface face, const char *text)
{
    kept_line *line = &on->letters->lines[SDL_crc32(face, text, strlen(text)) % KEPT_LINES];
    if (line->face == face && strcmp(line->text, text) == 0)
        return line;
    if (line->texture)
        SDL_DestroyTexture(line->texture);
    *line = (kept_line){ .face = face };
    snprintf(line->text, sizeof line->text, "%s", text);

    SDL_Surface *image = TTF_RenderUTF8_Blended(on->letters->fonts[face], text, colour_parts(~0u));
    if (image) {
        line->texture = SDL_CreateTextureFromSurface(on->renderer, image);
        line->width = image->w;
        line->height = image->h;
        SDL_FreeSurface(image);
    }
    return line;
}

float draw_text(canvas *self, pen style, const char *format, ...)
{
    char raw[MAX_LINE], text[MAX_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    text_copy_printable(text, sizeof text, raw, strlen(raw));

    const kept_line *line = find_line(self, style.face, text);
    if (!line->texture)
        return 0;
    float width = style.room > 0 ? fminf((float)line->width, style.room) : (float)line->width;
    float height = (float)line->height;
    box place = { roundf(style.at.x - width * (float)style.align / 2),
                  roundf(style.at.y - height / 2), width, height };
    SDL_Color ink = colour_parts(style.ink);
    SDL_SetTextureColorMod(line->texture, ink.r, ink.g, ink.b);
    SDL_SetTextureAlphaMod(line->texture, ink.a);
    SDL_RenderCopyF(self->renderer, line->texture, &(SDL_Rect){ 0, 0, (int)width, line->height },
                    &place);
    return width;
}
