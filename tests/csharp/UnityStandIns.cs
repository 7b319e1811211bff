// As much of Unity's API as the package and its sample use, and a main loop that plays the sample.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Reflection;
using System.Threading;
using Tickwire;
using UnityEngine;

namespace UnityEngine
{
    public enum PrimitiveType { Sphere }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }
    }

    public class Object
    {
        public static void Destroy(Object target) => GameObject.All.Remove((GameObject)target);
    }

    public class Transform
    {
        public Vector3 position { get; set; }
    }

    public class GameObject : Object
    {
        internal static readonly List<GameObject> All = new List<GameObject>();

        public Transform transform { get; } = new Transform();

        public static GameObject CreatePrimitive(PrimitiveType type)
        {
            All.Add(new GameObject());
            return All[All.Count - 1];
        }
    }

    public class MonoBehaviour : Object
    {
        internal object Neighbour { get; set; }

        public T GetComponent<T>() => (T)Neighbour;
    }

    public static class Application
    {
        public static bool runInBackground { get; set; }
    }

    public static class Input
    {
        public static float GetAxisRaw(string axis) => axis == "Horizontal" ? 1 : 0;
    }

    public static class Debug
    {
        public static void Log(object message) => Console.WriteLine(message);
    }

    public sealed class TooltipAttribute : Attribute
    {
        public TooltipAttribute(string tooltip) { }
    }

    public sealed class RequireComponent : Attribute
    {
        public RequireComponent(Type required) { }
    }

    public sealed class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) { }
    }
}

static class Engine
{
    static void Send(object behaviour, string message) => behaviour.GetType()
        .GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(behaviour, null);

    static void Main(string[] args)
    {
        var connection = new TickwireBehaviour { Address = args[0] };
        var sample = new Dots.DotsSample { Neighbour = connection };
        Action<Func<bool>> playUntil = holds =>
        {
            for (Stopwatch watch = Stopwatch.StartNew(); !holds(); Thread.Sleep(5))
            {
                if (watch.Elapsed.TotalSeconds > 60)
                    throw new TimeoutException();
                Send(connection, "Update");
                Send(sample, "Update");
            }
        };

        Send(sample, "Start");
        playUntil(() => GameObject.All.Count == 1 && GameObject.All[0].transform.position.x > 4.5);
        using (var other = new Client(new ClientOptions { Address = args[0] }))
            playUntil(() => other.Poll() == ClientState.Connected && GameObject.All.Count == 2);
        playUntil(() => GameObject.All.Count == 1);

        Client client = connection.Client;
        Send(connection, "OnDisable");
        Send(sample, "Update");
        playUntil(() => client.State == ClientState.Closed);
    }
}
