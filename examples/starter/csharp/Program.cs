// Plays in a terminal: dotnet run --project csharp [ADDRESS]
// After you change the game's structs, write Types.cs again:
//   tickwire-ctl types csharp --namespace Game --output csharp/Types.cs
using System;
using System.Text;
using System.Threading;
using Game;
using Tickwire;

static class Program
{
    static int Main(string[] args)
    {
        string address = args.Length > 0 ? args[0] : "127.0.0.1";
        using (var client = new Client(new ClientOptions { Address = address, Structs = Schema.All }))
        {
            client.Predict = Walk;
            var stick = new Stick();
            while (client.Poll() != ClientState.Closed)
            {
                if (Console.KeyAvailable)
                {
                    ConsoleKey key = Console.ReadKey(intercept: true).Key;
                    if (key == ConsoleKey.Q)
                        return 0;
                    stick.X = Axis(key, ConsoleKey.A, ConsoleKey.D);
                    stick.Y = Axis(key, ConsoleKey.W, ConsoleKey.S);
                }
                client.SendInput(stick);
                Draw(client);
                Thread.Sleep(16);
            }
            Console.Error.WriteLine(client.Error);
            return 1;
        }
    }

    static sbyte Axis(ConsoleKey key, ConsoleKey less, ConsoleKey more) =>
        (sbyte)(key == more ? 1 : key == less ? -1 : 0);

    // The same step as in the game, so that your own dot moves at once.
    static void Walk(Step step)
    {
        if (!step.TryGet(out Position at))
            return;
        Stick input = step.GetInput<Stick>();
        at.X = (float)(at.X + 200.0 * input.X * step.DeltaTime);
        at.Y = (float)(at.Y + 200.0 * input.Y * step.DeltaTime);
        step.Set(at);
    }

    // A character stands for 10 by 20 pixels.
    static void Draw(Client client)
    {
        var screen = new StringBuilder("\u001b[H\u001b[JWASD walks, space stops, Q quits.");
        foreach (Row<Position> dot in client.Each<Position>())
        {
            int column = 1 + (int)dot.Value.X / 10, row = 2 + (int)dot.Value.Y / 20;
            if (column >= 1 && row >= 2)
                screen.Append($"\u001b[{row};{column}H{(client.Owns(dot.Entity) ? '@' : 'o')}");
        }
        Console.WriteLine(screen.Append("\u001b[22H"));
    }
}
