// Calls the program's handlers. One that throws keeps no other from being called.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

namespace Tickwire
{
    public sealed partial class Client
    {
        readonly List<Exception> thrown = new List<Exception>(); // by the handlers of this poll

        /// <summary>Kept because GetInvocationList makes garbage.</summary>
        readonly ConditionalWeakTable<Delegate, Delegate[]> invocationLists =
            new ConditionalWeakTable<Delegate, Delegate[]>();

        /// <summary>None is called once the client has been disposed of.</summary>
        void Call<T>(Action<T> all, T value)
        {
            foreach (Action<T> handler in InvocationListOf(all))
            {
                try { if (!handle.IsClosed) handler(value); }
                catch (Exception exception) { thrown.Add(exception); }
            }
        }

        void Call<T, U>(Action<T, U> all, T first, U second)
        {
            foreach (Action<T, U> handler in InvocationListOf(all))
            {
                try { if (!handle.IsClosed) handler(first, second); }
                catch (Exception exception) { thrown.Add(exception); }
            }
        }

        Delegate[] InvocationListOf(Delegate all) => all == null
            ? Array.Empty<Delegate>()
            : invocationLists.GetValue(all, key => key.GetInvocationList());

        void Rethrow()
        {
            if (thrown.Count > 1)
                throw new AggregateException(thrown);
            if (thrown.Count == 1)
                ExceptionDispatchInfo.Capture(thrown[0]).Throw();
        }
    }
}
