/* Draws text in the system's sans-serif font. Recent lines are cached as textures. */
#include "tools/view/canvas.h"

#include "common/base/text.h"

#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINE = 320, CACHED_LINES = 1024 };

typedef struct cached_line {
    char text[MAX_LINE];
    typeface face;
    SDL_Texture *texture;
    int width, height;
} cached_line;

struct font_cache {
    TTF_Font *faces[TYPEFACE_COUNT];
    cached_line lines[CACHED_LINES]; /* by hash; a collision replaces the older line */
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

font_cache *font_cache_create(error *problem)
{
    font_cache *self = calloc(1, sizeof *self);
    if (!self || TTF_Init() != 0) {
        free(self);
        error_set(problem, "cannot start SDL2_ttf");
        return NULL;
    }
    self->faces[PLAIN] = open_font("sans-serif", 14);
    self->faces[SMALL] = open_font("sans-serif", 12);
    self->faces[BOLD] = open_font("sans-serif:bold", 14);
    self->faces[LARGE] = open_font("sans-serif:bold", 24);
    FcFini();
    if (self->faces[PLAIN] && self->faces[SMALL] && self->faces[BOLD] && self->faces[LARGE])
        return self;
    font_cache_destroy(self);
    error_set(problem, "cannot find a font: install one, such as DejaVu Sans");
    return NULL;
}

void font_cache_destroy(font_cache *self)
{
    if (!self)
        return;
    for (int i = 0; i < CACHED_LINES; i++)
        if (self->lines[i].texture)
            SDL_DestroyTexture(self->lines[i].texture);
    for (int i = 0; i < TYPEFACE_COUNT; i++)
        TTF_CloseFont(self->faces[i]);
    TTF_Quit();
    free(self);
}

/* Lines are rendered in white and tinted when drawn. Text of zero width has no texture. */
static const cached_line *find_line(canvas *screen, typeface face, const char *text)
{
    cached_line *line = &screen->fonts->lines[SDL_crc32(face, text, strlen(text)) % CACHED_LINES];
    if (line->face == face && strcmp(line->text, text) == 0)
        return line;
    if (line->texture)
        SDL_DestroyTexture(line->texture);
    *line = (cached_line){ .face = face };
    snprintf(line->text, sizeof line->text, "%s", text);

    SDL_Surface *image =
        TTF_RenderUTF8_Blended(screen->fonts->faces[face], text, colour_parts(~0u));
    if (image) {
        line->texture = SDL_CreateTextureFromSurface(screen->renderer, image);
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

    const cached_line *line = find_line(self, style.face, text);
    if (!line->texture)
        return 0;
    float width =
        style.max_width > 0 ? fminf((float)line->width, style.max_width) : (float)line->width;
    float height = (float)line->height;
    box place = { roundf(style.at.x - width * (float)style.align / 2),
                  roundf(style.at.y - height / 2), width, height };
    SDL_Color tint = colour_parts(style.tint);
    SDL_SetTextureColorMod(line->texture, tint.r, tint.g, tint.b);
    SDL_SetTextureAlphaMod(line->texture, tint.a);
    SDL_RenderCopyF(self->renderer, line->texture, &(SDL_Rect){ 0, 0, (int)width, line->height },
                    &place);
    return width;
}
