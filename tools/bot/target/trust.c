#include "tools/bot/target/trust.h"

bool trust_load(gnutls_certificate_credentials_t trust, const char *ca_file, error *problem)
{
    if (!ca_file)
        return gnutls_certificate_set_x509_system_trust(trust) > 0 ||
               error_fail(problem, "this system trusts no certificate authority: give --ca-file");
    return gnutls_certificate_set_x509_trust_file(trust, ca_file, GNUTLS_X509_FMT_PEM) > 0 ||
           error_fail(problem, "cannot read a certificate from %.200s", ca_file);
}
