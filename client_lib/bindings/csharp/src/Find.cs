using System;
using System.Collections.Generic;
using System.Linq;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Tickwire
{
    /// <summary>
    /// Asks the server for a session to join: see <see cref="ClientOptions.Find"/>. The values of
    /// settings are strings, numbers or bools.
    /// </summary>
    public sealed class Find
    {
        readonly string json;

        Find(string json) => this.json = json;

        /// <summary>That session, but only if it is running or saved.</summary>
        public static Find Session(string name) => Request("session", name);

        /// <summary>The session with this code, as a player has typed it.</summary>
        public static Find Code(string code) => Request("code", code);

        /// <summary>A new private session, whose name is its code.</summary>
        public static Find Create(IReadOnlyDictionary<string, object> settings = null) =>
            Request("create", Copy(settings));

        /// <summary>A new session with others who ask for equal settings and sizes.</summary>
        /// <param name="settings">For the game.</param>
        /// <param name="players">How many it is for; 2 by default.</param>
        /// <param name="minPlayers">How many are enough once the wait is over.</param>
        /// <param name="wait">30 seconds by default.</param>
        /// <param name="skill">The player's.</param>
        /// <param name="skillRange">How far another player's may be from it at first.</param>
        /// <param name="party">A secret that friends share, in order to stay together.</param>
        /// <param name="partySize">How many they are.</param>
        public static Find Match(
            IReadOnlyDictionary<string, object> settings = null, int? players = null,
            int? minPlayers = null, TimeSpan? wait = null, double? skill = null,
            double? skillRange = null, string party = null, int? partySize = null) =>
            Request("match", Copy(settings), new Map
            {
                ["players"] = players,
                ["min_players"] = minPlayers,
                ["wait_seconds"] = wait?.TotalSeconds,
                ["skill"] = skill,
                ["skill_range"] = skillRange,
                ["party"] = party,
                ["party_size"] = partySize,
            });

        /// <summary>Any request, as the C library takes it.</summary>
        public static Find FromJson(string json) => new Find(Utf8.Check(json, nameof(json)));

        /// <summary>The request in JSON.</summary>
        public override string ToString() => json;

        internal static Map Copy(IReadOnlyDictionary<string, object> given) =>
            given?.ToDictionary(pair => pair.Key, pair => pair.Value) ?? new Map();

        /// <summary>Options that are null are left to the server's defaults.</summary>
        internal static Find Request(string kind, object value, Map options = null)
        {
            var request = new Map { [kind] = value ?? throw new ArgumentNullException(kind) };
            foreach (KeyValuePair<string, object> option in options ?? new Map())
                if (option.Value != null)
                    request[option.Key] = option.Value;
            return new Find(Json.Write(request));
        }
    }
}
