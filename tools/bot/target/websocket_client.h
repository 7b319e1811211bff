/* The bot's WebSocket transport, for ws:// and wss://. */
#ifndef TOOLS_BOT_TARGET_WEBSOCKET_CLIENT_H
#define TOOLS_BOT_TARGET_WEBSOCKET_CLIENT_H

#include "tools/bot/target/target.h"

extern const bot_transport websocket_plain, websocket_secure;

#endif
