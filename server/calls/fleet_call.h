/* The store's operations for a daemon of a fleet, each with its keys. */
#ifndef SERVER_CALLS_FLEET_CALL_H
#define SERVER_CALLS_FLEET_CALL_H

/* "state": JSON, for the other daemons to read. */
#define FLEET_RENEW "renew lease"

/* Gives a row for each daemon: its id as the version, its state as the value, its count of renewals
 * as the score, and its lease in milliseconds as the rank. Then a row of version zero for each
 * session that this daemon has been given and has not started, with its name as the key, and a
 * score of 1 if it is to be restored unasked. The body is the number of sessions that wait for a
 * daemon. */
#define FLEET_SURVEY "survey fleet"

/* "daemon", unless it has renewed more than "renewals" times. The body is its id, if it was this
 * call that revoked it. */
#define FLEET_REVOKE "revoke lease"

/* Up to "limit" of the sessions that wait for a daemon. */
#define FLEET_ADOPT "adopt sessions"

/* "session", if this daemon has it for that "run". If it "goes_on" and has a save, it goes to the
 * "successor", or with zero waits for any daemon. */
#define FLEET_RELEASE "release session"

/* The subjects of notices. */
#define NOTICE_ADOPT "adopt"
#define NOTICE_RELEASE_CHARACTER "release" /* its text is a version, a space, and a player's id */

#endif
