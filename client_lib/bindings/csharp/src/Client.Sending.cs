// Inputs, events and requests.
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Tickwire
{
    public sealed unsafe partial class Client
    {
        /// <summary>What ends each open request, with its answer or else its failure.</summary>
        readonly Dictionary<uint, Action<DynamicStruct, RequestException>> requests =
            new Dictionary<uint, Action<DynamicStruct, RequestException>>();

        /// <summary>
        /// Sets what the player is doing, until the next call. False before the join and once
        /// closed.
        /// </summary>
        public bool SendInput<T>(T input) where T : struct, IInput
        {
            lock (handle)
                return SendInput(Description.Of<T>(), Encode(input));
        }

        /// <summary>The same for a struct of any description.</summary>
        public bool SendInput(DynamicStruct input)
        {
            lock (handle)
                return SendInput(DescriptionOf(input), input.Bytes);
        }

        /// <summary>
        /// Queues an event, which arrives once and in order. False before the join, once closed,
        /// and while 256 are waiting.
        /// </summary>
        public bool Send<T>(T value) where T : struct, IClientEvent
        {
            lock (handle)
                return Send(Description.Of<T>(), Encode(value));
        }

        /// <summary>The same for a struct of any description.</summary>
        public bool Send(DynamicStruct value)
        {
            lock (handle)
                return Send(DescriptionOf(value), value.Bytes);
        }

        /// <summary>
        /// Sends an event that the game should answer with a <typeparamref name="TAnswer"/>. The
        /// task fails with a <see cref="RequestException"/> if it does not.
        /// </summary>
        public Task<TAnswer> RequestAsync<T, TAnswer>(T request)
            where T : struct, IClientEvent
            where TAnswer : struct, IServerEvent
        {
            lock (handle)
            {
                Known(Description.Of<TAnswer>());
                return Request(Description.Of<T>(), Encode(request), Expect<TAnswer>);
            }
        }

        /// <summary>The same for any answer, which is null if it has no event.</summary>
        public Task<DynamicStruct> RequestAsync<T>(T request) where T : struct, IClientEvent
        {
            lock (handle)
                return Request(Description.Of<T>(), Encode(request), answer => answer);
        }

        /// <summary>The same for a request of any description.</summary>
        public Task<DynamicStruct> RequestAsync(DynamicStruct request)
        {
            lock (handle)
                return Request(DescriptionOf(request), request.Bytes, answer => answer);
        }

        static T Expect<T>(DynamicStruct answer) where T : struct, IServerEvent
        {
            if (answer != null && answer.Is<T>())
                return answer.As<T>();
            throw new RequestException(RequestFailure.OtherAnswer,
                $"the game answered with {answer?.Description.Name ?? "nothing"}, "
                + $"not with {Description.Of<T>()}");
        }

        bool SendInput(Description input, byte[] bytes)
        {
            bool isSent;
            fixed (byte* data = bytes)
                isSent = Native.tw_client_send_input(Pointer, Known(input), data) != 0;
            if (!isSent && IsPlaying && !isLenient)
                throw new ArgumentException(Error);
            if (isSent && input.Owner == null)
                NoteBoundInput(input);
            return isSent;
        }

        bool Send(Description kind, byte[] bytes)
        {
            fixed (byte* data = bytes)
                if (Native.tw_client_send_event(Pointer, Known(kind), data) != 0)
                    return true;
            ThrowUnlessEvent(kind);
            return false;
        }

        Task<T> Request<T>(Description kind, byte[] bytes, Func<DynamicStruct, T> convert)
        {
            uint number;
            fixed (byte* data = bytes)
                number = Native.tw_client_send_request(Pointer, Known(kind), data);
            if (number == 0)
            {
                ThrowUnlessEvent(kind);
                return Task.FromException<T>(new RequestException(RequestFailure.NotSent, Error));
            }
            var source = new TaskCompletionSource<T>();
            requests[number] = (answer, failure) =>
            {
                try
                {
                    source.SetResult(failure == null ? convert(answer) : throw failure);
                }
                catch (Exception exception)
                {
                    source.TrySetException(exception);
                }
            };
            return source.Task;
        }

        /// <summary>Tells a struct that can never be sent from one that must wait.</summary>
        void ThrowUnlessEvent(Description kind)
        {
            if (IsPlaying && !isLenient && !kind.HasFormerNames && DescribeEvent(kind.Name) == null)
                throw new ArgumentException($"{kind} is not an event that clients may send");
        }

        void EndRequest(uint number, DynamicStruct answer, RequestException failure)
        {
            if (requests.TryGetValue(number, out var end) && requests.Remove(number))
                end(answer, failure);
        }

        void AbandonRequests()
        {
            foreach (uint number in new List<uint>(requests.Keys))
                EndRequest(number, null, new RequestException(
                    RequestFailure.Unanswered, "the client closed before the answer came"));
        }
    }
}
