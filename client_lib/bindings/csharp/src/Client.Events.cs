// Turns the changes of a poll into C# events.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Tickwire
{
    public sealed unsafe partial class Client
    {
        /// <summary>By the address of a description.</summary>
        readonly Dictionary<long, Handlers> handlers = new Dictionary<long, Handlers>();

        /// <summary>An entity is new, or came into view.</summary>
        public event Action<Entity> Spawned;

        /// <summary>An entity was destroyed.</summary>
        public event Action<Entity> Despawned;

        /// <summary>An entity has left the view, and may come back under the same id.</summary>
        public event Action<Entity> LeftView;

        /// <summary>An entity has another parent.</summary>
        public event Action<Entity> Reparented;

        /// <summary>An entity has jumped.</summary>
        public event Action<Entity> Teleported;

        /// <summary>
        /// The player is in another session, as this entity. Every entity has left the view, and
        /// the same ids now mean others.
        /// </summary>
        public event Action<Entity> Transferred;

        /// <summary>Gives a stand-in, and the server's entity that has taken its place.</summary>
        public event Action<Entity, Entity> Confirmed;

        /// <summary>A stand-in has gone, because the server spawned no such entity.</summary>
        public event Action<Entity> Withdrawn;

        /// <summary>A payload has begun, or more of it has arrived.</summary>
        public event Action<Payload> PayloadProgress;

        /// <summary>A payload is whole.</summary>
        public event Action<Payload> PayloadReceived;

        /// <summary>Every change, after its own event. It covers structs of any type.</summary>
        public event Action<Change> AnyChange;

        /// <summary>Handles one of the game's events, until the result is disposed.</summary>
        public IDisposable On<T>(Action<T> handler) where T : struct, IServerEvent =>
            Subscribe<T>(ChangeKind.Event, handler, (change, value) => handler(value));

        /// <summary>The same, with the tick on which the game sent it.</summary>
        public IDisposable On<T>(Action<T, ulong> handler) where T : struct, IServerEvent =>
            Subscribe<T>(ChangeKind.Event, handler, (change, value) => handler(value, change.Tick));

        /// <summary>An entity has gained the component, or has come with it.</summary>
        public IDisposable OnAdded<T>(Action<Entity> handler) where T : struct, IComponent =>
            Subscribe<T>(ChangeKind.Added, handler, (change, value) => handler(change.Entity));

        /// <summary>New values of the component have arrived.</summary>
        public IDisposable OnChanged<T>(Action<Entity> handler) where T : struct, IComponent =>
            Subscribe<T>(ChangeKind.Changed, handler, (change, value) => handler(change.Entity));

        /// <summary>An entity has lost the component, or is going. Gives the last value.</summary>
        public IDisposable OnRemoved<T>(Action<Entity, T> handler) where T : struct, IComponent =>
            Subscribe<T>(
                ChangeKind.Removed, handler, (change, value) => handler(change.Entity, value));

        Subscription Subscribe<T>(ChangeKind kind, Delegate handler, Action<Change, T> call)
            where T : struct, IStruct
        {
            if (handler == null)
                throw new ArgumentNullException(nameof(handler));
            lock (handle)
            {
                handle.ThrowIfClosed();
                long address = (long)Known(Description.Of<T>());
                if (!handlers.TryGetValue(address, out Handlers all))
                    handlers[address] = all = new Handlers<T>();
                return ((Handlers<T>)all).Add(handle, kind, call);
            }
        }

        void RaiseChanges()
        {
            tw_change* next;
            while (!handle.IsClosed && (next = Native.tw_client_next_change(Pointer)) != null)
            {
                try
                {
                    Raise(*next);
                }
                catch (Exception exception) // from a struct's Visit
                {
                    thrown.Add(exception);
                }
            }
        }

        /// <summary>Native data is copied before a handler runs, since that may free it.</summary>
        void Raise(tw_change source)
        {
            var change = new Change
            {
                Kind = (ChangeKind)source.kind,
                Entity = new Entity(source.entity),
                Tick = source.tick,
                Description = Describe(source.component),
            };
            if (source.component != null && source.data != null
                && (AnyChange != null || source.request != 0))
                change.Value = new DynamicStruct(change.Description, source.data);

            if (source.request != 0)
                EndRequest(source.request, change.Value, FailureOf(source));
            else if (source.component == null)
                RaisePlain(change, source.data);
            else if (handlers.TryGetValue((long)source.component, out Handlers typed))
                typed.Raise(this, change, source.data);
            Call(AnyChange, change);
        }

        void RaisePlain(Change change, byte* data)
        {
            switch (change.Kind)
            {
                case ChangeKind.Spawned: Call(Spawned, change.Entity); break;
                case ChangeKind.Despawned: Call(Despawned, change.Entity); break;
                case ChangeKind.LeftView: Call(LeftView, change.Entity); break;
                case ChangeKind.Reparented: Call(Reparented, change.Entity); break;
                case ChangeKind.Teleported: Call(Teleported, change.Entity); break;
                case ChangeKind.Transferred: Call(Transferred, change.Entity); break;
                case ChangeKind.Withdrawn: Call(Withdrawn, change.Entity); break;
                case ChangeKind.Progress: RaisePayload(PayloadProgress, data); break;
                case ChangeKind.Payload: RaisePayload(PayloadReceived, data); break;
                case ChangeKind.Confirmed:
                    Call(Confirmed, change.Entity, new Entity(*(ulong*)data));
                    break;
            }
        }

        static RequestException FailureOf(tw_change ended)
        {
            var kind = (ChangeKind)ended.kind;
            return kind == ChangeKind.Answered ? null : new RequestException(
                kind == ChangeKind.Refused ? RequestFailure.Refused : RequestFailure.Unanswered,
                Utf8.Decode(ended.data));
        }

        void RaisePayload(Action<Payload> listeners, byte* data)
        {
            if (listeners == null)
                return;
            tw_payload source = *(tw_payload*)data;
            byte[] bytes = source.bytes == null ? null : new byte[source.size];
            if (bytes != null)
                Marshal.Copy((IntPtr)source.bytes, bytes, 0, bytes.Length);
            Call(listeners, new Payload
            {
                Name = fields.Strings.Get(source.name),
                Size = (int)source.size,
                Received = (int)source.received,
                Bytes = bytes,
            });
        }

        /// <summary>The handlers of one struct.</summary>
        abstract class Handlers
        {
            public abstract void Raise(Client client, Change change, byte* data);
        }

        sealed class Handlers<T> : Handlers where T : struct, IStruct
        {
            readonly Action<Change, T>[] byKind = new Action<Change, T>[(int)ChangeKind.Event + 1];

            public Subscription Add(object gate, ChangeKind kind, Action<Change, T> call)
            {
                byKind[(int)kind] += call;
                return new Subscription(() => { lock (gate) byKind[(int)kind] -= call; });
            }

            public override void Raise(Client client, Change change, byte* data)
            {
                if ((int)change.Kind >= byKind.Length || byKind[(int)change.Kind] == null)
                    return;
                T value = default(T);
                client.Decode(data, ref value);
                client.Call(byKind[(int)change.Kind], change, value);
            }
        }

        sealed class Subscription : IDisposable
        {
            readonly Action remove;

            public Subscription(Action remove) => this.remove = remove;

            public void Dispose() => remove();
        }
    }
}
