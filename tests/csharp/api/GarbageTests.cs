using System;
using System.Threading;
using Api;
using Tickwire;
using static Test;

static class GarbageTests
{
    /// <summary>A frame that uses all that a game does in most of its frames.</summary>
    sealed class Game
    {
        public readonly Client Client = Join();
        public int Pulses, Changes, Rows;
        readonly Parts parts = new Parts();
        Bag bag;

        public Game()
        {
            Client.On<Pulse>(pulse => Pulses += pulse.Text == "beat" ? 1 : 0);
            Client.OnChanged<Bag>(entity => Changes++);
            Client.Predict = step =>
            {
                Position position = step.Get<Position>();
                position.X += step.GetInput<Stick>().X * step.DeltaTime;
                step.Set(position);
                parts.Clear();
                parts.Add(position);
                Client.PredictSpawn(1, parts);
            };
        }

        public void PlayPulses(int count)
        {
            for (int goal = Pulses + count; Pulses < goal; Thread.Sleep(3))
            {
                Client.SendInput(new Stick { X = 1 });
                if (Client.Poll() == ClientState.Closed)
                    throw new InvalidOperationException(Client.Error);
                foreach (Row<TwProfile> row in Client.Each<TwProfile>())
                    Rows += row.Value.Name == "Åda" && Client.Owns(row.Entity) ? 1 : 0;
                foreach (Entity entity in Client.With<Bag>())
                    Client.CopyTo(entity, ref bag);
                Client.CopyNewestTo(Client.Player, ref bag);
                if (Client.Status.EventsWaiting == 0 && Client.Status.Game == "api")
                    Client.Send(new Say { Text = "ignore" });
            }
        }
    }

    static long BytesOf(Action action)
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        action();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    public static void SteadyFramesAllocateNothing()
    {
        var game = new Game();
        game.PlayPulses(20);
        game.Changes = game.Rows = 0;
        ulong predicted = game.Client.Status.Predicted;
        Equal(BytesOf(() => game.PlayPulses(40)), 0);
        Check(game.Changes > 0 && game.Rows > 0 && game.Client.Status.Predicted > predicted);

        // The measure can see garbage: a new value needs a new list.
        Check(BytesOf(() => game.Client.Get<Bag>(game.Client.Player)) > 0);
    }
}
