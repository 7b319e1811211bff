namespace Tickwire
{
    /// <summary>A client's figures, which are always those of its last poll.</summary>
    public sealed unsafe class ClientStatus
    {
        readonly Client client;

        internal ClientStatus(Client client) => this.client = client;

        /// <summary>The game's name; empty before the join.</summary>
        public string Game => client.ReadStatusText(now => now->game);

        /// <summary>The name of the player's session; empty before the join.</summary>
        public string Session => client.ReadStatusText(now => now->session);

        /// <summary>Why the client has not joined or resumed yet, or empty.</summary>
        public string Waiting => client.ReadStatusText(now => now->waiting);

        /// <summary>The answer to <see cref="ClientOptions.Find"/> in JSON, or empty.</summary>
        public string Found => client.ReadStatusText(now => now->found);

        /// <summary>Why the client closed, once it has.</summary>
        public Cause Cause => (Cause)Now.cause;

        /// <summary>The server's description of the input, or null.</summary>
        public Description Input => client.Describe(Now.input);

        /// <summary>The server's description of what places entities, or null.</summary>
        public Description Position => client.Describe(Now.position);

        /// <summary>Ticks in a second.</summary>
        public int TickRate => (int)Now.tick_rate;

        /// <summary>The newest tick received.</summary>
        public ulong Tick => Now.tick;

        /// <summary>The time at which the mirror is read.</summary>
        public double DrawnTick => Now.drawn_tick;

        /// <summary>The newest tick for which an input was sent.</summary>
        public ulong InputTick => Now.input_tick;

        /// <summary>Whether nothing of the newest tick is missing.</summary>
        public bool IsComplete => Now.complete != 0;

        /// <summary>One for the join, and one more for each resume, reload or transfer.</summary>
        public uint Welcomes => Now.welcomes;

        /// <summary>
        /// One for the join, and one more for each reload that changed what is sent.
        /// </summary>
        public uint Schemas => Now.schemas;

        /// <summary>How often the player has been moved to another session.</summary>
        public ulong Transfers => Now.transfers;

        /// <summary>Smoothed; zero until it is measured.</summary>
        public double RoundTripMs => Now.round_trip_ms;

        /// <summary>How far snapshots arrive from when they are due, on average.</summary>
        public double JitterMs => Now.jitter_ms;

        /// <summary>How far interpolation aims to run behind the snapshots.</summary>
        public double DelayMs => Now.delay_ms;

        /// <summary>How far inputs aim to run ahead of the snapshots.</summary>
        public double LeadMs => Now.lead_ms;

        /// <summary>Without the headers of ENet and UDP.</summary>
        public ulong BytesReceived => Now.bytes_received;

        /// <summary>Without the headers of ENet and UDP.</summary>
        public ulong BytesSent => Now.bytes_sent;

        /// <summary>Since connecting.</summary>
        public ulong SnapshotsReceived => Now.snapshots_received;

        /// <summary>Since connecting.</summary>
        public ulong SnapshotsLost => Now.snapshots_lost;

        /// <summary>Ticks for which an input was sent.</summary>
        public ulong InputsSent => Now.inputs_sent;

        /// <summary>Ticks that the server ran without their input.</summary>
        public ulong LateInputs => Now.late_inputs;

        /// <summary>Steps that were run for the first time.</summary>
        public ulong Predicted => Now.predicted;

        /// <summary>Rollbacks after a wrong prediction.</summary>
        public ulong Corrections => Now.corrections;

        /// <summary>Events that the server has not yet acknowledged.</summary>
        public ulong EventsWaiting => Now.events_waiting;

        /// <summary>Entities compared, with <see cref="ClientOptions.Verify"/>.</summary>
        public ulong Verified => Now.verified;

        /// <summary>Those that were found wrong.</summary>
        public ulong Mismatches => Now.mismatches;

        /// <summary>The last of them, or empty.</summary>
        public string Mismatch => client.ReadStatusText(now => now->mismatch);

        /// <summary>Structs with a value that the other end's field could not hold.</summary>
        public ulong Misfits => Now.misfits;

        /// <summary>Names the last such field, or is empty.</summary>
        public string Misfit => client.ReadStatusText(now => now->misfit);

        tw_client_status Now => client.ReadStatus();

        /// <summary>How many of the bytes received were values of this component.</summary>
        public ulong BytesOf(string component) => client.BytesOf(component);
    }
}
