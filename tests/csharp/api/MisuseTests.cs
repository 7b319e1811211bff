// Under AddressSanitizer, any of these that reached freed memory would end the program.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Api;
using Tickwire;
using static Test;

static class MisuseTests
{
    struct Custom<TKey> : IComponent, IInput, IClientEvent
    {
        public static Action<Fields> OnVisit;

        public void Visit(Fields fields) => OnVisit(fields);
    }

    struct Tree : IComponent
    {
        List<Tree> children;

        public void Visit(Fields fields) => fields.StructList("children", ref children, 2);
    }

    struct Box<T> : IStruct where T : struct, IStruct
    {
        T inner;

        public void Visit(Fields fields) => fields.Struct("inner", ref inner);
    }

    public static void AClockThatMakesNoSense()
    {
        double now = 0, step = 0.002;
        Client client = Join(new ClientOptions { Clock = () => now += step });
        foreach (double wrong in new[] { double.NaN, -1, 1e300, double.PositiveInfinity })
        {
            now = wrong;
            client.Poll();
            Check(client.TimeUntilPoll >= TimeSpan.Zero);
        }
    }

    public static void WrongOptions()
    {
        Throws<ArgumentNullException>("options", () => new Client(null));
        Throws<ArgumentNullException>("Address", () => new Client(new ClientOptions()));
        Throws<ArgumentException>("NUL", () => Connect(new ClientOptions { Name = "a\0b" }));
        Throws<ArgumentOutOfRangeException>(
            "Latency", () => Connect(new ClientOptions { Latency = TimeSpan.MinValue }));
        Throws<ArgumentException>(
            "Structs", () => Connect(new ClientOptions { Structs = new Description[1] }));
        Client client = Connect(new ClientOptions { Structs = Schema.All.Concat(Schema.All) });
        Throws<JoinException>("twice", () => client.Wait(client.Joined));
    }

    public static void ValuesThatDoNotFit()
    {
        Client client = Join();
        Throws<ArgumentException>("Say.text cannot hold more than 8 bytes",
            () => client.Send(new Say { Text = "ééééa" }));
        Throws<ArgumentException>("NUL", () => client.Send(new Say { Text = "\0" }));
        Throws<ArgumentException>("Say.counts cannot hold more than 2",
            () => client.Send(new Say { Counts = new List<byte> { 1, 2, 3 } }));
        var items = new List<BagItems> { new BagItems { Marks = new byte[3] } };
        Throws<ArgumentException>("marks", () => new Parts { new Bag { Items = items } });
        Equal(client.Wait(client.RequestAsync<Say, Said>(new Say { Text = "éééé" })).Text, "éééé");
    }

    public static void StructsInTheWrongRole()
    {
        Custom<int>.OnVisit = fields => fields.Name("Bag");
        Client client = JoinWith(Description.Of<Custom<int>>());
        Throws<ArgumentException>("Position is not among", () => client.Has<Position>(Entity.None));
        Throws<ArgumentException>("Said is not among", () => client.On<Said>(said => { }));
        Throws<ArgumentException>("game's input", () => client.SendInput(new Custom<int>()));
        Throws<ArgumentException>("not an event", () => client.Send(new Custom<int>()));
        Throws<ArgumentException>("not an event", () => client.RequestAsync(new Custom<int>()));
        Throws<InvalidOperationException>("has no Bag", () => client.Get<Custom<int>>(Entity.None));
        Throws<InvalidOperationException>("Predict", () => client.PredictSpawn(1, new Parts()));
    }

    public static void StructsThatCannotBeDescribed()
    {
        char letter = 'a';
        long[] huge = null;
        Custom<char>.OnVisit = fields => fields.Value("letter", ref letter);
        Custom<long>.OnVisit = fields => fields.Array("huge", ref huge, int.MaxValue);
        Throws<ArgumentException>("Char is not a number", () => Description.Of<Custom<char>>());
        Throws<ArgumentException>("at most", () => Description.Of<Custom<long>>());
        Throws<ArgumentException>("nested", () => Description.Of<Tree>());
        Equal(Description.Of<Box<Box<Box<Box<Box<Box<Box<Bag>>>>>>>>().Fields.Count, 1);
        Throws<ArgumentException>(
            "nested", () => Description.Of<Box<Box<Box<Box<Box<Box<Box<Box<Bag>>>>>>>>>());
    }

    public static void AVisitThatMisbehaves()
    {
        Fields kept = null;
        uint tick = 0;
        double wide = 0;
        Action<Fields> proper = Custom<uint>.OnVisit = fields =>
        {
            (kept = fields).Name("Bag");
            fields.Value("tick", ref tick);
        };
        Client client = JoinWith(Description.Of<Custom<uint>>());
        Action<string, Action<Fields>> refuses = (text, visit) =>
        {
            Custom<uint>.OnVisit = visit;
            Throws<InvalidOperationException>(text, () => client.Get<Custom<uint>>(client.Player));
        };
        refuses("same fields", fields => { });
        refuses("same fields", proper + proper);
        refuses("same fields", fields => fields.Value("tick", ref wide));
        refuses("a Visit cannot", fields => client.Dispose());
        refuses("a Visit cannot", fields => client.Poll());
        Throws<InvalidOperationException>("during a Visit", () => kept.Value("tick", ref tick));
    }

    public static void WhatOutlivesItsPoll()
    {
        Client client = Join();
        Column<Position> column = client.Each<Position>();
        var kept = default(Step);
        Throws<InvalidOperationException>("only Predict", () => kept.GetInput<Stick>());
        client.Predict = step => kept = step;
        client.SendInput(new Stick());
        Until(client, () => kept.Tick > 0);
        Throws<InvalidOperationException>("next poll", () => column.ToList());
        Throws<InvalidOperationException>("lasts only", () => kept.Set(new Position()));
        Equal(default(Column<Position>).ToList().Count, 0);
    }

    public static void WhatOutlivesItsClient()
    {
        Client client = Join(), other = Join();
        Description described = client.DescribeComponent("Bag");
        DynamicStruct bag = client.Get(client.Player, described);
        EntityList entities = client.Entities;
        Task request = client.RequestAsync(new Say { Text = "ignore" });
        client.Dispose();
        Equal(client.State, ClientState.Closed);
        Equal(Throws<RequestException>("closed", () => client.Wait(request)).Failure,
            RequestFailure.Unanswered);
        Action[] uses =
        {
            () => client.Poll(), () => client.Send(new Say()), () => entities.ToList(),
            () => client.Has<Bag>(Entity.None), () => bag["tick"] = 1, () => client.Predict = null,
            () => client.Status.Game.Trim(), () => client.On<Said>(said => { }),
        };
        foreach (Action use in uses)
            Throws<ObjectDisposedException>("Client", use);
        Throws<ArgumentException>("another client", () => other.With(described));

        Client early = Connect();
        early.Dispose();
        Check(early.Joined.IsCanceled);
    }

    public static void AnyHandlerMayDispose()
    {
        Action<Client>[] setUps =
        {
            client => client.StateChanged += state => client.Dispose(),
            client => client.Spawned += entity => client.Dispose(),
            client => client.AnyChange += change => client.Dispose(),
            client => client.On<Pulse>(pulse => client.Dispose()),
            client => client.Predict = step => client.Dispose(),
            client => client.Joined.ContinueWith(
                task => client.Dispose(), TaskContinuationOptions.ExecuteSynchronously),
        };
        foreach (Action<Client> setUp in setUps)
        {
            Client client = Connect();
            setUp(client);
            client.AnyChange += change => { };
            Until(client, () => client.State == ClientState.Closed
                || client.SendInput(new Stick()) && false);
        }
    }

    public static void AHandlerThatThrowsLosesNothing()
    {
        Client client = Join();
        var heard = new List<string>();
        client.On<Said>(said =>
        {
            heard.Add(said.Text);
            if (said.Text == "a")
                client.Poll();
        });
        foreach (string text in new[] { "a", "b", "c" })
            client.Send(new Say { Text = text });
        Throws<InvalidOperationException>("cannot poll", () => Until(client, () => false));
        Until(client, () => heard.Count == 3);
        Equal(string.Concat(heard), "abc");
    }

    public static void AHandlerThatThrowsSkipsNoOther()
    {
        Client client = Connect();
        var called = new HashSet<string>();
        Action<string> fail = what => throw new FormatException(what);
        foreach (Action<string> act in new[] { fail, what => called.Add(what) })
        {
            client.StateChanged += state => act("state");
            client.Spawned += entity => act("spawned");
            client.On<Pulse>(pulse => act("event"));
            client.AnyChange += change => act("any");
            client.Predict += step => act("step");
        }
        for (DateTime end = DateTime.UtcNow.AddMinutes(1); called.Count < 5;)
        {
            Check(DateTime.UtcNow < end);
            Throws<Exception>("", () => Until(client, () => false));
        }
    }

    public static void ThreadsTakeTurns()
    {
        Client client = Join();
        Task[] readers = Enumerable.Range(0, 3).Select(each => Task.Run(() =>
        {
            while (true)
                Equal(client.Get<Bag>(client.Player).Items[0].Label, "axe");
        })).ToArray();
        ulong goal = client.Status.Tick + 5;
        Until(client, () => client.Status.Tick > goal);
        client.Dispose();
        foreach (Task reader in readers)
            Throws<ObjectDisposedException>("Client", () => reader.GetAwaiter().GetResult());
    }
}
