// Runs each public method of the classes whose names end in "Tests": Api GAME ODD_GAME.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Threading;
using Tickwire;

static class Test
{
    static readonly List<Client> Clients = new List<Client>();

    public static string Address, OddAddress;

    static int Main(string[] args)
    {
        Address = args[0];
        OddAddress = args[1];
        var tests = typeof(Test).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests"))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static));
        int passed = tests.Count(Passes);
        Console.WriteLine($"{passed} of {tests.Count()} passed");
        return passed > 0 && passed == tests.Count() ? 0 : 1;
    }

    static bool Passes(MethodInfo test)
    {
        try
        {
            test.Invoke(null, null);
            return true;
        }
        catch (TargetInvocationException failure)
        {
            Console.WriteLine($"FAILED {test.Name}: {failure.InnerException}");
            return false;
        }
        finally
        {
            Clients.ForEach(client => client.Dispose());
        }
    }

    /// <summary>Each client has a session of its own, unless it finds one.</summary>
    public static Client Connect(ClientOptions options = null)
    {
        options = options ?? new ClientOptions { Structs = Api.Schema.All, Name = "Åda" };
        if (options.Address == null)
        {
            options.Address = Address;
            options.Find = options.Find ?? Find.Create();
        }
        Clients.Add(new Client(options));
        return Clients.Last();
    }

    /// <summary>Waits until the player is in the mirror.</summary>
    public static Client Join(ClientOptions options = null)
    {
        Client client = Connect(options);
        client.Wait(client.Joined);
        Until(client, () => client.Owns(client.Player));
        return client;
    }

    public static Client JoinWith(params Description[] structs) =>
        Join(new ClientOptions { Structs = structs });

    public static void Until(Client client, Func<bool> holds)
    {
        for (Stopwatch watch = Stopwatch.StartNew(); !holds(); Thread.Sleep(2))
        {
            Check(watch.Elapsed.TotalSeconds < 60);
            client.Poll();
        }
    }

    public static void Check(bool holds) => Equal(holds, true);

    public static void Equal<T>(T found, T wanted)
    {
        if (!Equals(found, wanted))
            throw new Exception($"found {found}, but wanted {wanted}");
    }

    public static T Throws<T>(string text, Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T thrown) when (thrown.Message.Contains(text))
        {
            return thrown;
        }
        throw new Exception($"no {typeof(T).Name} was thrown for '{text}'");
    }
}
