using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Tickwire
{
    /// <summary>A session to which its game has given a label.</summary>
    public sealed class ListedSession
    {
        ListedSession(Map entry)
        {
            Name = (string)entry["session"];
            Players = (int)(double)entry["players"];
            MaxPlayers = (int)(double)entry["max_players"];
            Label = (Map)entry["label"];
        }

        /// <summary>For <see cref="Find.Session"/>.</summary>
        public string Name { get; }

        /// <summary>How many it has.</summary>
        public int Players { get; }

        /// <summary>How many it takes.</summary>
        public int MaxPlayers { get; }

        /// <summary>Its values are strings, doubles, bools, lists or dictionaries.</summary>
        public IReadOnlyDictionary<string, object> Label { get; }

        /// <summary>
        /// Lists a server's sessions by name, without joining any. Nothing need be polled. The task
        /// fails with a <see cref="JoinException"/> if the server gives no list.
        /// </summary>
        /// <param name="options">The address, and a ticket if the server needs one.</param>
        /// <param name="filter">
        /// For each key of the label: a value, an array of values, or a <see cref="Between"/>.
        /// </param>
        /// <param name="seats">How many players a session must have room for.</param>
        /// <param name="limit">50 by default, and at most 200.</param>
        /// <param name="after">The last name of the page before.</param>
        /// <param name="cancellation">Stops waiting.</param>
        public static Task<IReadOnlyList<ListedSession>> ListAsync(
            ClientOptions options, IReadOnlyDictionary<string, object> filter = null,
            int? seats = null, int? limit = null, string after = null,
            CancellationToken cancellation = default(CancellationToken))
        {
            if (options == null)
                throw new ArgumentNullException(nameof(options));
            Find list = Find.Request("list", Find.Copy(filter),
                new Map { ["seats"] = seats, ["limit"] = limit, ["after"] = after });
            return PollForList(new Client(options.With(list)), cancellation);
        }

        /// <summary>A filter for a number in a range. Either end may be null.</summary>
        public static object Between(double? min, double? max) =>
            new Map { ["min"] = min, ["max"] = max }.Where(end => end.Value != null)
                .ToDictionary(end => end.Key, end => end.Value);

        static async Task<IReadOnlyList<ListedSession>> PollForList(
            Client client, CancellationToken cancellation)
        {
            using (client)
            {
                while (client.Poll() != ClientState.Closed)
                    await Task.Delay(10, cancellation).ConfigureAwait(false);
                if (client.Status.Cause != Cause.Listed)
                    throw new JoinException(client.Status.Cause, client.Error);
                return ((List<object>)Json.Parse(client.Status.Found))
                    .ConvertAll(entry => new ListedSession((Map)entry));
            }
        }
    }
}
