// What the shared scenarios leave out.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Api;
using Tickwire;
using static Test;

static class UsageTests
{
    /// <summary>As a client of another version might have it.</summary>
    struct Rank : IComponent
    {
        public byte Grade;

        public void Visit(Fields fields)
        {
            fields.Was("Rare");
            fields.Value("grade", ref Grade);
            fields.Was("level");
        }
    }

    struct WrongStick : IInput
    {
        public string X;

        public void Visit(Fields fields)
        {
            fields.Name("Stick");
            fields.Text("x", ref X, 4000);
        }
    }

    public static void GeneratedTypesWithOddNamesWork()
    {
        var options = new ClientOptions { Address = OddAddress, Structs = OddGame.Schema.All };
        Client client = Join(options);
        Entity player = client.Player;
        var names = client.Get<OddGame.Names>(player);
        Equal($"{names.Class_} {names.Class_2} {names._1st} {names.End}", "1 2 3 4");
        Check(client.Get<OddGame._3d>(player).A == 5 && client.Has<OddGame.Tag>(player));
        var kinds = client.Get<OddGame.Kinds>(player);
        Check(kinds.Who == player && kinds.Friends.Single() == player && kinds.Flags[1]);
        Check(kinds.Text == "é" && kinds.Items[1].Label == "axe" && kinds.Items[1].Marks[1] == 7);

        var sent = new OddGame.Echo
        {
            Wide = new List<ulong> { ulong.MaxValue },
            Pair = new[] { new OddGame.KindsPair { Marks = kinds.Items[1].Marks } },
            Turns = new[] { new Quat(0, 1, 0, 0), new Quat(0, 0, 1, 0) },
        };
        var echo = client.Wait(client.RequestAsync<OddGame.Echo, OddGame.Echo>(sent));
        Check(echo.Wide.Single() == ulong.MaxValue && echo.Turns[1].Z == 1);
        Check(echo.Pair[0].Marks[0] == 6 && echo.Pair[1].Label == "" && echo.Items.Count == 0);
        Check(client.Send(new OddGame.Ping()));
    }

    public static void CopyingReusesWhatAValueHas()
    {
        Client client = Join();
        var items = new List<BagItems> { new BagItems(), new BagItems(), new BagItems() };
        var bag = new Bag { Items = items };
        Check(client.CopyTo(client.Player, ref bag) && bag.Items == items);
        Equal(string.Join(",", items.Select(item => item.Label + item.Marks[1])), "axe2,é0");
        Check(!client.CopyTo(Entity.None, ref bag) && bag.Owner == client.Player);
        Check(client.Get<Bag>(client.Player).Items != client.Get<Bag>(client.Player).Items);
    }

    public static void AGameIsReadAndPlayedByName()
    {
        Client client = Join(new ClientOptions());
        Description bags = client.DescribeComponent("Bag"), place = client.Status.Position;
        Check(client.DescribeComponents().Contains(bags) && client.DescribeComponent("No") == null);
        FieldDescription items = bags.Fields.Single(field => field.Name == "items");
        Check(items.Length == 3 && items.CountName == "items_count");
        Equal(items.Of.Fields[0].MaxBytes, 63);
        DynamicStruct bag = client.GetNewest(client.With(bags).Single(), bags);
        Equal($"{bag["items_count"]} {bag["items[1].label"]} {bag["items[0].marks[1]"]}", "2 é 2");
        Equal(bag["owner"], client.Player);
        Throws<ArgumentException>("no value at", () => bag["items[2].label"].ToString());
        foreach (object wrong in new object[] { -1, 0.5, "1", null, DateTime.MinValue })
            Throws<ArgumentException>("can hold", () => bag["tick"] = wrong);

        var say = new DynamicStruct(client.DescribeEvent("Say")) { ["text"] = "hi" };
        Equal(client.Wait(client.RequestAsync(say))["text"], "hi");
        object heard = null;
        client.AnyChange += change => heard = change.Description?.Name == "Said"
            ? change.Value["text"]
            : heard;
        client.Send(say);
        Until(client, () => "hi".Equals(heard));

        client.Predict = step =>
        {
            DynamicStruct position = step.Get(place);
            position["y"] = 100 * (long)step.GetInput()["x"];
            step.Set(position);
        };
        client.SendInput(new DynamicStruct(client.Status.Input) { ["x"] = 1 });
        Until(client, () => (double)client.Get(client.Player, place)["y"] > 10);
        Check(client.PredictSpawn(1, new Parts { new DynamicStruct(place) }) != Entity.None);
    }

    public static void AStructOfAnotherVersionIsConverted()
    {
        Client client = JoinWith(Description.Of<Rank>(), Description.Of<Say>());
        client.Send(new Say { Text = "rare" });
        Until(client, () => client.Has<Rank>(client.Player));
        Equal(client.Get<Rank>(client.Player).Grade, 255);
        Check(client.Status.Misfits > 0 && client.Status.Misfit.Contains("grade"));
    }

    public static void AnUnboundInputIsZero()
    {
        Description[] structs = { Description.Of<WrongStick>(), Description.Of<Position>() };
        Client client = Join(new ClientOptions { Structs = structs, Lenient = true });
        client.Predict = step => Equal(step.GetInput<WrongStick>().X, null);
        Check(!client.SendInput(new WrongStick()));
        client.SendInput(new DynamicStruct(client.Status.Input) { ["x"] = 1 });
        Until(client, () => client.Status.Predicted > 0);
    }

    public static void ALenientClientPredictsWithItsInput()
    {
        Client client = Join(new ClientOptions { Structs = Schema.All, Lenient = true });
        int stepped = 0;
        client.Predict = step => stepped = step.GetInput<Stick>().X;
        Check(client.SendInput(new Stick { X = -100 }));
        Until(client, () => stepped == -1);
    }

    public static void ARequestSaysWhyItFailed()
    {
        Client client = Connect();
        Func<string, RequestFailure> failureOf = text => Throws<RequestException>(
            "", () => client.Wait(client.RequestAsync<Say, Said>(new Say { Text = text }))).Failure;
        Check(!client.Send(new Say()) && !client.SendInput(new Stick()));
        Equal(failureOf("early"), RequestFailure.NotSent);
        client.Wait(client.Joined);
        Equal(failureOf("nothing"), RequestFailure.OtherAnswer);
        Equal(Enumerable.Range(0, 300).Count(each => !client.Send(new Say())) >= 44, true);
        Equal(failureOf("full"), RequestFailure.NotSent);
    }

    public static void CodeThatAwaitsGoesOnInThePollAndMissesNothing()
    {
        Client client = Connect();
        client.Interpolate = false;
        var seen = new List<string>();
        Thread poller = Thread.CurrentThread;
        Func<Task> play = async () =>
        {
            await client.Joined;
            client.Spawned += entity => seen.Add("spawned");
            using (client.On<Said>(said => seen.Add(said.Text)))
            {
                client.Send(new Say { Text = "a" });
                Task<Said> answer = client.RequestAsync<Say, Said>(new Say { Text = "b" });
                client.Send(new Say { Text = "unheard" });
                seen.Add((await answer).Text);
            }
            await client.RequestAsync(new Say());
            Equal(Thread.CurrentThread, poller);
        };
        client.Wait(play());
        Until(client, () => seen.Remove("spawned"));
        Equal(string.Join(",", seen), "a,b");
    }
}
