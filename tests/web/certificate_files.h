/* Certificates as an operator would give them to the daemon. */
#ifndef TESTS_WEB_CERTIFICATE_FILES_H
#define TESTS_WEB_CERTIFICATE_FILES_H

/* Writes a new self-signed certificate for localhost and 127.0.0.1, and its key, in PEM. */
void certificate_files_write(const char *cert_path, const char *key_path);

#endif
