using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Tickwire;
using static Test;
using Map = System.Collections.Generic.Dictionary<string, object>;

static class FindTests
{
    static IReadOnlyList<ListedSession> List(Map filter, int? limit = null) => ListedSession
        .ListAsync(new ClientOptions { Address = Address }, filter, limit: limit)
        .GetAwaiter().GetResult();

    public static void ASessionIsCreatedListedAndFoundByItsCode()
    {
        const string Title = "\"a\\b\"\té😀\u0001";
        CultureInfo.CurrentCulture = new CultureInfo("")
        {
            NumberFormat = { NumberDecimalSeparator = "," },
        };
        Client host = Join(new ClientOptions
        {
            Find = Find.Create(new Map { ["title"] = Title, ["level"] = 2.5f }),
        });
        string code = host.Status.Session;
        var filter = new Map
        {
            ["title"] = new[] { "other", Title },
            ["level"] = ListedSession.Between(2.25, null),
        };
        Until(host, () => List(filter).Any(each => each.Players == 1));
        ListedSession listed = List(filter).Single();
        Check(listed.Name == code && listed.MaxPlayers > 1 && (bool)listed.Label["open"]);
        Check(Title.Equals(listed.Label["title"]) && 2.5.Equals(listed.Label["level"]));
        Equal(((List<object>)listed.Label["sizes"])[1], -1e30);
        Equal(List(new Map { ["level"] = 3 }).Count, 0);

        foreach (Find find in new[] { Find.Code(code.ToLowerInvariant()), Find.Session(code) })
            Equal(Join(new ClientOptions { Find = find }).Status.Session, code);
    }

    public static void APartyIsMatched()
    {
        Find match = Find.Match(players: 2, minPlayers: 2, wait: TimeSpan.FromSeconds(59.5),
            skill: 1.5, skillRange: 10, party: "secret", partySize: 2);
        Client first = Connect(new ClientOptions { Find = match });
        Client second = Connect(new ClientOptions { Find = match });
        Until(first, () => second.Poll() != ClientState.Connecting && first.Joined.IsCompleted);
        Task.WaitAll(first.Joined, second.Joined);
        Equal(first.Status.Session, second.Status.Session);
    }

    public static void MistakesAreNamed()
    {
        var loop = new Map();
        loop["again"] = loop;
        foreach (object wrong in new[] { null, double.NaN, new object(), loop })
            Throws<ArgumentException>("a setting", () => Find.Create(new Map { ["a"] = wrong }));
        Throws<ArgumentNullException>("code", () => Find.Code(null));
        Throws<JoinException>("limit", () => List(null, limit: 9999));
        Check(ListedSession.ListAsync(new ClientOptions { Address = Address },
            cancellation: new CancellationToken(true)).IsCanceled);
    }
}
