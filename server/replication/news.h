/* Applies the roster's news to the entities that one view holds already. */
#ifndef SERVER_REPLICATION_NEWS_H
#define SERVER_REPLICATION_NEWS_H

#include "server/replication/interest.h"

/* Marks what changed as pending, and removes what went or may be seen no more. */
void news_take(interest_pass *pass);

#endif
