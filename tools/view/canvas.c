#include "tools/view/canvas.h"

#include <SDL_image.h>
#include <string.h>

bool canvas_open(canvas *self, uint32_t width, uint32_t height, error *problem)
{
    *self = (canvas){ .width = (float)width, .height = (float)height };
    if (SDL_Init(SDL_INIT_VIDEO) == 0)
        self->window = SDL_CreateWindow("Tickwire", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                        (int)width, (int)height, SDL_WINDOW_RESIZABLE);
    if (self->window)
        self->renderer = SDL_CreateRenderer(self->window, -1, 0);
    if (!self->renderer)
        return error_fail(problem, "cannot open a window: %s", SDL_GetError());

    SDL_SetWindowMinimumSize(self->window, CANVAS_MIN_WIDTH, CANVAS_MIN_HEIGHT);
    SDL_RenderSetVSync(self->renderer, 1);
    SDL_SetRenderDrawBlendMode(self->renderer, SDL_BLENDMODE_BLEND);
    SDL_StopTextInput();
    self->fonts = font_cache_create(problem);
    return self->fonts != NULL;
}

void canvas_close(canvas *self)
{
    font_cache_destroy(self->fonts);
    if (self->renderer)
        SDL_DestroyRenderer(self->renderer);
    if (self->window)
        SDL_DestroyWindow(self->window);
    SDL_Quit();
}

bool canvas_is_visible(void)
{
    const char *driver = SDL_GetCurrentVideoDriver();
    return strcmp(driver, "offscreen") != 0 && strcmp(driver, "dummy") != 0;
}

void canvas_clear(canvas *self)
{
    int width, height;
    SDL_GetRendererOutputSize(self->renderer, &width, &height);
    self->width = (float)width;
    self->height = (float)height;
    SDL_Color backdrop = colour_parts(BACKDROP);
    SDL_SetRenderDrawColor(self->renderer, backdrop.r, backdrop.g, backdrop.b, backdrop.a);
    SDL_RenderClear(self->renderer);
}

bool canvas_save(canvas *self, const char *path, error *problem)
{
    SDL_Rect all = { .w = (int)self->width, .h = (int)self->height };
    SDL_Surface *image = SDL_CreateRGBSurfaceWithFormat(0, all.w, all.h, 24, SDL_PIXELFORMAT_RGB24);
    bool saved = image &&
                 SDL_RenderReadPixels(self->renderer, &all, SDL_PIXELFORMAT_RGB24, image->pixels,
                                      image->pitch) == 0 &&
                 IMG_SavePNG(image, path) == 0;
    SDL_FreeSurface(image);
    return saved || error_fail(problem, "cannot save the screenshot: %s", SDL_GetError());
}
