/* The bot's WebTransport transport, for https://. */
#ifndef TOOLS_BOT_TARGET_WEBTRANSPORT_CLIENT_H
#define TOOLS_BOT_TARGET_WEBTRANSPORT_CLIENT_H

#include "tools/bot/target/target.h"

extern const bot_transport webtransport_https;

#endif
