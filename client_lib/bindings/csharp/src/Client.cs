// A client's life: connecting, polling and leaving.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;
using System.Threading.Tasks;

namespace Tickwire
{
    /// <summary>Where a client is in its life.</summary>
    public enum ClientState
    {
        /// <summary>The mirror is empty, and sending fails.</summary>
        Connecting,
        /// <summary>The mirror fills over the next polls.</summary>
        Connected,
        /// <summary>The connection is lost, and the client is reconnecting.</summary>
        Resuming,
        /// <summary>This is final. The mirror can still be read.</summary>
        Closed,
    }

    /// <summary>
    /// Connects to a game, and keeps a mirror of what the player may see. It starts no thread:
    /// events are raised and tasks complete inside <see cref="Poll"/>.
    /// </summary>
    public sealed unsafe partial class Client : IDisposable
    {
        readonly ClientHandle handle;
        readonly Func<double> clock;
        readonly Fields fields = new Fields();
        readonly TaskCompletionSource<bool> joined = new TaskCompletionSource<bool>();
        bool isPolling;
        long polls;

        /// <summary>Starts to connect, and blocks only to look up a host's name.</summary>
        public Client(ClientOptions options)
        {
            if (options == null)
                throw new ArgumentNullException(nameof(options));
            CheckLibrary();
            structs = new List<Description>(options.Structs ?? Array.Empty<Description>());
            isLenient = options.Lenient;
            clock = options.Clock ?? StartClock();
            using (var memory = new Allocations())
            {
                tw_client_options given = options.ToNative(structs, memory);
                handle = new ClientHandle(
                    Native.tw_client_connect_sized(&given, (UIntPtr)sizeof(tw_client_options)));
            }
            if (handle.IsInvalid)
                throw new InsufficientMemoryException();
            foreach (Description own in structs)
                descriptions[(long)own.Pointer] = own;
            Status = new ClientStatus(this);
            Interpolate = true;
        }

        // That of version 1.0 lacks this function, and its structs are shorter than ours.
        static void CheckLibrary()
        {
            try
            {
                _ = Native.tw_client_send_request(IntPtr.Zero, null, null);
            }
            catch (EntryPointNotFoundException missing)
            {
                throw new NotSupportedException(
                    "the native library is too old: this binding needs version 1.1", missing);
            }
        }

        internal delegate byte* StatusText(tw_client_status* now);

        /// <summary><see cref="State"/> has changed.</summary>
        public event Action<ClientState> StateChanged;

        /// <summary>As of the last poll.</summary>
        public ClientState State { get; private set; }

        /// <summary>Ends with the join, or else with a <see cref="JoinException"/>.</summary>
        public Task Joined => joined.Task;

        /// <summary>One object, which always has the current figures.</summary>
        public ClientStatus Status { get; }

        /// <summary>The player's own entity, from the join on.</summary>
        public Entity Player => new Entity(ReadStatus().player);

        /// <summary>Why the client closed, or else why a call last failed, or else empty.</summary>
        public string Error
        {
            get { lock (handle) return fields.Strings.Get(Native.tw_client_error(Pointer)); }
        }

        /// <summary>The system's socket or -1. A program may sleep until it is readable.</summary>
        public long Socket
        {
            get { lock (handle) return Native.tw_client_socket(Pointer); }
        }

        /// <summary>How long such a program may sleep, if the socket stays silent.</summary>
        public TimeSpan TimeUntilPoll
        {
            get
            {
                const double Longest = 60;
                double now = clock(), due;
                lock (handle)
                    due = Native.tw_client_next_poll_seconds(Pointer);
                return TimeSpan.FromSeconds(due > now ? Math.Min(due - now, Longest) : 0);
            }
        }

        IntPtr Pointer
        {
            get
            {
                RefuseInVisit();
                handle.ThrowIfClosed();
                return handle.DangerousGetHandle();
            }
        }

        bool IsPlaying => State == ClientState.Connected || State == ClientState.Resuming;

        /// <summary>
        /// Receives and sends without blocking, runs the steps of prediction, and raises events.
        /// Call it once a frame. If a handler throws, the poll is finished before it throws too.
        /// </summary>
        public ClientState Poll()
        {
            double now = clock();
            lock (handle)
            {
                if (isPolling)
                    throw new InvalidOperationException("a handler cannot poll its own client");
                var state = (ClientState)Native.tw_client_poll(Pointer, now);
                polls++;
                isPolling = true;
                try
                {
                    Dispatch(state);
                    Rethrow();
                    return State;
                }
                finally
                {
                    isPolling = false;
                    thrown.Clear();
                }
            }
        }

        /// <summary>Polls until the task ends, for a program that has no frames.</summary>
        public void Wait(Task task)
        {
            if (task == null)
                throw new ArgumentNullException(nameof(task));
            while (!task.IsCompleted && !handle.IsClosed)
            {
                Poll();
                if (!task.IsCompleted)
                    Thread.Sleep(2);
            }
            task.GetAwaiter().GetResult();
        }

        /// <summary>The same, and returns the task's result.</summary>
        public T Wait<T>(Task<T> task)
        {
            Wait((Task)task);
            return task.Result;
        }

        /// <summary>Leaves the session without waiting. A handler may call this too.</summary>
        public void Dispose()
        {
            lock (handle)
            {
                RefuseInVisit();
                handle.Dispose();
                State = ClientState.Closed;
                joined.TrySetCanceled();
                AbandonRequests();
            }
        }

        internal tw_client_status ReadStatus()
        {
            lock (handle)
                return *Native.tw_client_get_status(Pointer);
        }

        internal string ReadStatusText(StatusText pick)
        {
            lock (handle)
                return fields.Strings.Get(pick(Native.tw_client_get_status(Pointer)));
        }

        internal ulong BytesOf(string component)
        {
            lock (handle)
                fixed (byte* name = Utf8.Encode(component, nameof(component)))
                    return Native.tw_client_bytes_of(Pointer, name);
        }

        static Func<double> StartClock()
        {
            Stopwatch watch = Stopwatch.StartNew();
            return () => (double)watch.ElapsedTicks / Stopwatch.Frequency;
        }

        /// <summary>A Visit is reading native memory, which a call could move or free.</summary>
        void RefuseInVisit()
        {
            if (fields.IsVisiting)
                throw new InvalidOperationException("a Visit cannot use the client");
        }

        /// <summary>
        /// The join comes first, so that code which awaits it sees every change. Closing comes
        /// last, after the game's final events. Any handler may dispose of the client.
        /// </summary>
        void Dispatch(ClientState state)
        {
            bool hasChanged = state != State;
            State = state;
            if (hasChanged)
                EndJoin();
            if (hasChanged && state != ClientState.Closed)
                Call(StateChanged, state);
            RunSteps();
            RaiseChanges();
            if (hasChanged && state == ClientState.Closed)
                Call(StateChanged, state);
        }

        void EndJoin()
        {
            if (Status.Welcomes > 0)
                joined.TrySetResult(true);
            else if (joined.TrySetException(new JoinException(Status.Cause, Error)))
                GC.KeepAlive(joined.Task.Exception); // a program need not look at this task
        }
    }
}
