/* Whose certificates the bots believe. */
#ifndef TOOLS_BOT_TARGET_TRUST_H
#define TOOLS_BOT_TARGET_TRUST_H

#include "common/base/error.h"

#include <gnutls/gnutls.h>

/* Adds the authorities in the file, or the system's if it is NULL. */
bool trust_load(gnutls_certificate_credentials_t trust, const char *ca_file, error *problem);

#endif
