/* Why a client was closed, for a program to act on. <tickwire/client.h> includes this file. */
#ifndef TICKWIRE_CAUSE_H
#define TICKWIRE_CAUSE_H

/* Later versions may add causes: treat those as TW_CAUSE_OTHER. */
enum tw_cause {
    TW_CAUSE_OTHER,        /* wrong options, or a fault at either end */
    TW_CAUSE_UNREACHABLE,  /* no answer, or the player slot expired: log in again */
    TW_CAUSE_UNAVAILABLE,  /* full, draining or shutting down: try later, or another server */
    TW_CAUSE_INCOMPATIBLE, /* the protocol or the game's structs differ: update the client */
    TW_CAUSE_TICKET,       /* missing, wrong, expired or used: get another */
    TW_CAUSE_REFUSED,      /* by the game, at login */
    TW_CAUSE_KICKED,       /* by the game or an operator */
    TW_CAUSE_REPLACED,     /* the player has logged in from somewhere else */
    TW_CAUSE_ENDED,        /* the session is over */
    TW_CAUSE_NOT_FOUND,    /* there is no such session or code, or there was no match in time */
    TW_CAUSE_LISTED        /* no failure: the status has the list that `find` asked for */
};

#endif
