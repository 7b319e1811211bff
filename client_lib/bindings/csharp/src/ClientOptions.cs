using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>Where a client connects, and as whom. Only the address is needed.</summary>
    public sealed unsafe class ClientOptions
    {
        /// <summary><c>host:port</c>, or <c>host</c> for port 7777.</summary>
        public string Address { get; set; }

        /// <summary>Null for the default session.</summary>
        public string Session { get; set; }

        /// <summary>In place of a session's name: asks the server which to join.</summary>
        public Find Find { get; set; }

        /// <summary>The player's, in up to 63 bytes of UTF-8.</summary>
        public string Name { get; set; }

        /// <summary>Says who the player is, to a server that has a secret.</summary>
        public string Ticket { get; set; }

        /// <summary>Any text that nobody can guess. An open server knows a player by it.</summary>
        public string GuestKey { get; set; }

        /// <summary>For the game's <c>admit</c> to check, in up to 63 bytes.</summary>
        public string ClientVersion { get; set; }

        /// <summary>Likewise, in up to 6,143 bytes.</summary>
        public string Token { get; set; }

        /// <summary>Every struct that the program reads or sends, as <c>Schema.All</c>.</summary>
        public IEnumerable<Description> Structs { get; set; }

        /// <summary>A struct that the game lacks reads as absent, and fails no join.</summary>
        public bool Lenient { get; set; }

        /// <summary>Of silence or a busy server, before giving up. Zero means 10 seconds.</summary>
        public TimeSpan Timeout { get; set; }

        /// <summary>Regularly compares the mirror with the server's true values.</summary>
        public bool Verify { get; set; }

        /// <summary>Simulates a slow network: this is added to the round trip.</summary>
        public TimeSpan Latency { get; set; }

        /// <summary>The simulated round trip varies by up to this much.</summary>
        public TimeSpan Jitter { get; set; }

        /// <summary>Simulated loss, in each direction.</summary>
        public double LossPercent { get; set; }

        /// <summary>Decides the simulated delays and losses.</summary>
        public ulong Seed { get; set; }

        /// <summary>Gives seconds that never go back. By default the client has its own.</summary>
        public Func<double> Clock { get; set; }

        internal ClientOptions With(Find find)
        {
            var copy = (ClientOptions)MemberwiseClone();
            copy.Find = find;
            return copy;
        }

        internal tw_client_options ToNative(List<Description> structs, Allocations memory)
        {
            var components = (tw_component**)memory.Zeros((structs.Count + 1) * IntPtr.Size);
            for (int i = 0; i < structs.Count; i++)
                components[i] = structs[i] != null && structs[i].Owner == null
                    ? structs[i].Pointer
                    : throw new ArgumentException("Structs takes only what Description.Of gives");
            return new tw_client_options
            {
                address = memory.Text(Utf8.Check(Address, nameof(Address)), nameof(Address)),
                session = memory.Text(Session, nameof(Session)),
                name = memory.Text(Name, nameof(Name)),
                ticket = memory.Text(Ticket, nameof(Ticket)),
                guest_key = memory.Text(GuestKey, nameof(GuestKey)),
                client_version = memory.Text(ClientVersion, nameof(ClientVersion)),
                token = memory.Text(Token, nameof(Token)),
                find = memory.Text(Find?.ToString(), nameof(Find)),
                components = components,
                lenient = Lenient ? 1u : 0,
                verify = Verify ? 1u : 0,
                timeout_ms = Milliseconds(Timeout, nameof(Timeout)),
                latency_ms = Milliseconds(Latency, nameof(Latency)),
                jitter_ms = Milliseconds(Jitter, nameof(Jitter)),
                loss_percent = LossPercent,
                seed = Seed,
            };
        }

        static uint Milliseconds(TimeSpan span, string name) => span >= TimeSpan.Zero
            ? (uint)Math.Min(Math.Ceiling(span.TotalMilliseconds), uint.MaxValue)
            : throw new ArgumentOutOfRangeException(name, "it cannot be negative");
    }
}
