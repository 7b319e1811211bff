/* The web port, for browsers: a game's static files, and more transports for the net. */
#ifndef SERVER_WEB_WEB_H
#define SERVER_WEB_WEB_H

#include "server/net/net.h"
#include "server/web/config.h"

typedef struct web web;

/* Checks the config and the files that it names, and opens no socket. The static files may include
 * none of the `secrets`: paths of files and folders, of which any may be NULL. */
bool web_check(const web_config *config, const char *const *secrets, size_t secret_count,
               error *problem);

/* Call web_close even if this fails, unless `opened` is NULL. The config must outlive the port. */
bool web_open(web **opened, const web_config *config, net *players, error *problem);

uint16_t web_port(const web *self);

/* Call it once the net has closed and the loop has ended. NULL is allowed. */
void web_close(web *self);

#endif
