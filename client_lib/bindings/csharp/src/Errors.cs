// What goes wrong between a client and its server. Misuse throws .NET's own exceptions instead.
using System;

namespace Tickwire
{
    /// <summary>Why a client closed. Treat any that a later version adds as Other.</summary>
    public enum Cause
    {
        /// <summary>Wrong options, or a fault at either end.</summary>
        Other,
        /// <summary>No answer, or the player slot expired: log in again.</summary>
        Unreachable,
        /// <summary>Full, draining or shutting down: try later, or another server.</summary>
        Unavailable,
        /// <summary>The protocol or the game's structs differ: update the client.</summary>
        Incompatible,
        /// <summary>The ticket is missing, wrong, expired or used: get another.</summary>
        Ticket,
        /// <summary>By the game, at login.</summary>
        Refused,
        /// <summary>By the game or an operator.</summary>
        Kicked,
        /// <summary>The player has logged in from somewhere else.</summary>
        Replaced,
        /// <summary>The session is over.</summary>
        Ended,
        /// <summary>There is no such session or code, or there was no match in time.</summary>
        NotFound,
        /// <summary>No failure: the client was only to list sessions, and it has.</summary>
        Listed,
    }

    /// <summary>Why a request has no answer to give.</summary>
    public enum RequestFailure
    {
        /// <summary>The client is not connected, or too much is waiting for the server.</summary>
        NotSent,
        /// <summary>By the game.</summary>
        Refused,
        /// <summary>The game may or may not have acted on it.</summary>
        Unanswered,
        /// <summary>The game answered, but not with the event that was expected.</summary>
        OtherAnswer,
    }

    /// <summary>A join or a request has failed. The message is a line for the player.</summary>
    public abstract class TickwireException : Exception
    {
        internal TickwireException(string message) : base(message) { }
    }

    /// <summary>The client closed before it had joined.</summary>
    public sealed class JoinException : TickwireException
    {
        internal JoinException(Cause cause, string message) : base(message) => Cause = cause;

        /// <summary>For the program to act on.</summary>
        public Cause Cause { get; }
    }

    /// <summary>A request has ended without its answer.</summary>
    public sealed class RequestException : TickwireException
    {
        internal RequestException(RequestFailure failure, string message) : base(message) =>
            Failure = failure;

        /// <summary>For the program to act on.</summary>
        public RequestFailure Failure { get; }
    }
}
