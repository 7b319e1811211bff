// The driver of the C# binding. See ../README.md. tests/csharp builds it with the game's types.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading.Tasks;
using Scenarios;
using Tickwire;

struct Missing : IComponent
{
    public void Visit(Fields fields) { }
}

static class Driver
{
    static readonly Dictionary<string, Player> Players = new Dictionary<string, Player>();

    static void Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        var utf8 = new UTF8Encoding(false);
        var input = new StreamReader(Console.OpenStandardInput(), utf8);
        Console.SetOut(new StreamWriter(Console.OpenStandardOutput(), utf8) { NewLine = "\n" });
        for (string line; (line = input.ReadLine()) != null; Console.Out.Flush())
        {
            string[] words = line.Split('\t');
            if (words[0] == "poll")
                Players.Values.ToList().ForEach(player => player.Client.Poll());
            else if (words[0] == "connect")
                Players[words[1]] = new Player(words[1], words.Skip(2));
            else
                Players[words[1]].Run(words[0], words.Skip(2).ToArray());
            if (words[0] == "close")
                Players.Remove(words[1]);
            Console.WriteLine("done");
        }
    }
}

sealed class Player
{
    public readonly Client Client;
    readonly string id;
    double speed = 3;
    int requests;

    public Player(string id, IEnumerable<string> words)
    {
        this.id = id;
        var given = words.Select(word => word.Split(new[] { '=' }, 2))
            .ToDictionary(pair => pair[0], pair => pair[1]);
        var options = new ClientOptions { Structs = Schema.All };
        foreach (var option in given)
            SetOption(options, option.Key, option.Value);
        Client = new Client(options);
        SetMode(!given.ContainsKey("interpolate") || given["interpolate"] == "1",
            given.ContainsKey("predict") && given["predict"] == "1");
        Listen();
        Check(Client.TimeUntilPoll == TimeSpan.Zero);
    }

    public void Run(string command, string[] words)
    {
        switch (command)
        {
            case "close": Client.Dispose(); break;
            case "mode": SetMode(words[0] == "1", words[1] == "1"); break;
            case "input": Check(Client.SendInput(new Stick { X = sbyte.Parse(words[0]) })); break;
            case "speed": speed = double.Parse(words[0]); break;
            case "send": Check(Client.Send(OrderOf(words))); break;
            case "request": Request(++requests, Client.RequestAsync(OrderOf(words))); break;
            case "pack": Check(Client.Send(new Pack { Items = ReadItems(words[0]) })); break;
            case "spawn": Spawn(uint.Parse(words[0])); break;
            case "look": Look(); break;
            case "status": NoteStatus(); break;
            default: throw new ArgumentException(command);
        }
    }

    static void Check(bool holds)
    {
        if (!holds)
            throw new InvalidOperationException();
    }

    static string SnakeCase(object name) =>
        Regex.Replace(name.ToString(), "(?<=.)[A-Z]", "_$0").ToLowerInvariant();

    static void SetOption(ClientOptions options, string key, string value)
    {
        var property = typeof(ClientOptions).GetProperties()
            .FirstOrDefault(each => SnakeCase(each.Name) == key.Replace("_ms", ""));
        Type type = property?.PropertyType;
        if (key == "components")
            options.Structs = Schema.All.Append(Description.Of<Missing>());
        else if (type == typeof(Find))
            options.Find = Find.FromJson(value);
        else if (type == typeof(TimeSpan))
            property.SetValue(options, TimeSpan.FromMilliseconds(double.Parse(value)));
        else if (type == typeof(bool))
            property.SetValue(options, value == "1");
        else if (key != "predict" && key != "interpolate")
            property.SetValue(options, Convert.ChangeType(value, type));
    }

    static Order OrderOf(string[] words) =>
        new Order { Verb = words[0], Number = uint.Parse(words[1]) };

    static List<BagItems> ReadItems(string text) => Regex.Matches(text, @"(\d+):(\d+)")
        .Cast<System.Text.RegularExpressions.Match>()
        .Select(item => new BagItems
        {
            Kind = byte.Parse(item.Groups[1].Value),
            Count = ushort.Parse(item.Groups[2].Value),
        }).ToList();

    static string Show(List<BagItems> items) =>
        string.Join(",", items.Select(item => $"{item.Kind}:{item.Count}"));

    static object Show(object value) => value is bool ? Convert.ToInt32(value)
        : value is Enum ? SnakeCase(value)
        : value;

    void Note(params object[] words) =>
        Console.WriteLine($"{id}\t{string.Join("\t", words.Select(Show))}");

    void SetMode(bool interpolate, bool predict)
    {
        Client.Interpolate = interpolate;
        Client.Predict = predict ? Walk : (Action<Step>)null;
    }

    void Walk(Step step)
    {
        if (step.Entity != Client.Player || !step.TryGet(out Position position))
            return;
        position.X = (float)(position.X + speed * step.GetInput<Stick>().X * step.DeltaTime);
        step.Set(position);
    }

    void Listen()
    {
        Client.StateChanged += state =>
        {
            if (state == ClientState.Closed)
                Note("state", state, Client.Status.Cause, Client.Error);
            else
                Note("state", state);
        };
        Client.Spawned += entity => Note("spawned", entity);
        Client.Despawned += entity => Note("despawned", entity);
        Client.LeftView += entity => Note("left_view", entity);
        Client.Reparented += entity => Note("reparented", entity);
        Client.Teleported += entity => Note("teleported", entity);
        Client.Transferred += entity => Note("transferred", entity);
        Client.Withdrawn += entity => Note("withdrawn", entity);
        Client.Confirmed += (standIn, successor) => Note("confirmed", standIn, successor);
        Client.PayloadProgress += part => Note("progress", part.Name, part.Received, part.Size);
        Client.PayloadReceived +=
            whole => Note("payload", whole.Name, whole.Size, whole.Bytes.Sum(each => each));
        Client.On<Notice>(notice => Note("event", "Notice", notice.Text, notice.Number));
        Client.On<Pack>(pack => Note("event", "Pack", Show(pack.Items)));
        Client.On<Sample>(sample => Check(Client.Send(sample)));
        Watch<Position>();
        Watch<Marker>();
        Watch<Bag>();
    }

    void Watch<T>() where T : struct, IComponent
    {
        Client.OnAdded<T>(entity => Note("added", entity, Description.Of<T>()));
        Client.OnChanged<T>(entity => Note("changed", entity, Description.Of<T>()));
        Client.OnRemoved<T>((entity, last) => Note("removed", entity, Description.Of<T>()));
    }

    async void Request(int number, Task<DynamicStruct> request)
    {
        try
        {
            Notice? notice = (await request)?.As<Notice>();
            if (notice == null)
                Note("answered", number);
            else
                Note("answered", number, notice.Value.Text, notice.Value.Number);
        }
        catch (RequestException failed)
        {
            Note(failed.Failure, number, failed.Message);
        }
    }

    void Spawn(uint key) =>
        Note("stand_in", Client.PredictSpawn(key, new Parts { new Position() }));

    void Look()
    {
        foreach (Row<Position> row in Client.Each<Position>())
        {
            Entity entity = row.Entity, parent = Client.ParentOf(entity);
            Note(new object[]
            {
                "entity", entity, $"x={row.Value.X:R}", $"owned={Show(Client.Owns(entity))}",
                Client.TryGetNewest(entity, out Position newest) ? $"newest_x={newest.X:R}" : null,
                parent != Entity.None ? $"parent={parent}" : null,
                Client.TryGet(entity, out Marker marker) ? $"marker={marker.Number}" : null,
                Client.TryGet(entity, out Bag bag) ? $"bag={Show(bag.Items)}" : null,
            }.Where(word => word != null).ToArray());
        }
    }

    void NoteStatus()
    {
        ClientStatus status = Client.Status;
        Check(Client.State == ClientState.Closed || Client.Socket >= 0);
        var figures = typeof(ClientStatus).GetProperties().Select(
            each => $"{SnakeCase(each.Name).Replace("is_", "")}={Show(each.GetValue(status))}");
        Note("status", $"player={Client.Player}", $"position_bytes={status.BytesOf("Position")}",
            string.Join("\t", figures));
    }
}
