/* Where Tickwire is installed. A build folder has the same layout. */
#ifndef COMMON_CLI_INSTALLATION_H
#define COMMON_CLI_INSTALLATION_H

/* The folder that holds this program's bin, lib and share. Without /proc it is "..". Any thread. */
const char *installation_prefix(void);

#endif
