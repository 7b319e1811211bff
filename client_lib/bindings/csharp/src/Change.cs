// What a poll reports.
namespace Tickwire
{
    /// <summary>Later versions may add kinds.</summary>
    public enum ChangeKind
    {
        /// <summary>The entity is new, or came into view.</summary>
        Spawned = 1,
        /// <summary>It has gained a component.</summary>
        Added,
        /// <summary>New values arrived. Motion along a known trajectory is no change.</summary>
        Changed,
        /// <summary>It has lost a component.</summary>
        Removed,
        /// <summary>It has another parent.</summary>
        Reparented,
        /// <summary>It has jumped.</summary>
        Teleported,
        /// <summary>It was destroyed.</summary>
        Despawned,
        /// <summary>It may come back, under the same id.</summary>
        LeftView,
        /// <summary>From the game.</summary>
        Event,
        /// <summary>A request has its answer.</summary>
        Answered,
        /// <summary>The game has refused a request.</summary>
        Refused,
        /// <summary>A request will get no answer.</summary>
        Unanswered,
        /// <summary>A payload has begun, or more of it has arrived.</summary>
        Progress,
        /// <summary>A payload is whole.</summary>
        Payload,
        /// <summary>The server's entity has taken the place of a stand-in.</summary>
        Confirmed,
        /// <summary>A stand-in has gone, with nothing in its place.</summary>
        Withdrawn,
        /// <summary>The player is in another session.</summary>
        Transferred,
    }

    /// <summary>Any change, for <see cref="Client.AnyChange"/>.</summary>
    public struct Change
    {
        /// <summary>What happened.</summary>
        public ChangeKind Kind { get; internal set; }

        /// <summary>To which entity, if any.</summary>
        public Entity Entity { get; internal set; }

        /// <summary>When it happened on the server.</summary>
        public ulong Tick { get; internal set; }

        /// <summary>Of the component or event, or null. It is the program's if listed.</summary>
        public Description Description { get; internal set; }

        /// <summary>An event, an answer or a removed component's last value, or null.</summary>
        public DynamicStruct Value { get; internal set; }
    }

    /// <summary>A block of the game's bytes, such as a map.</summary>
    public struct Payload
    {
        /// <summary>As the game gave it.</summary>
        public string Name { get; internal set; }

        /// <summary>In bytes.</summary>
        public int Size { get; internal set; }

        /// <summary>How many have arrived.</summary>
        public int Received { get; internal set; }

        /// <summary>Null until it is whole, and then the program's to keep.</summary>
        public byte[] Bytes { get; internal set; }
    }
}
