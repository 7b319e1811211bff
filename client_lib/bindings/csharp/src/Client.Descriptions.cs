// The structs that a client knows: those in its options, and those that the server describes.
using System;
using System.Collections.Generic;

namespace Tickwire
{
    public sealed unsafe partial class Client
    {
        readonly List<Description> structs;
        readonly bool isLenient;

        /// <summary>By address.</summary>
        readonly Dictionary<long, Description> descriptions = new Dictionary<long, Description>();

        byte[] scratch = Array.Empty<byte>();

        /// <summary>
        /// The server's description of a synced component, or null. Look it up again when
        /// <see cref="ClientStatus.Schemas"/> changes.
        /// </summary>
        public Description DescribeComponent(string name)
        {
            lock (handle)
                fixed (byte* text = Utf8.Encode(name, nameof(name)))
                    return Describe(Native.tw_client_component_named(Pointer, text));
        }

        /// <summary>The same for an event that a client may send.</summary>
        public Description DescribeEvent(string name)
        {
            lock (handle)
                fixed (byte* text = Utf8.Encode(name, nameof(name)))
                    return Describe(Native.tw_client_event_named(Pointer, text));
        }

        /// <summary>The server's description of every synced component.</summary>
        public IReadOnlyList<Description> DescribeComponents()
        {
            var all = new List<Description>();
            lock (handle)
            {
                tw_component* next;
                while ((next = Native.tw_client_component_at(Pointer, (uint)all.Count)) != null)
                    all.Add(Describe(next));
            }
            return all;
        }

        internal Description Describe(tw_component* described)
        {
            lock (handle)
            {
                Description known = null;
                handle.ThrowIfClosed();
                if (described != null && !descriptions.TryGetValue((long)described, out known))
                    descriptions[(long)described] = known = new Description(described, handle);
                return known;
            }
        }

        /// <summary>Any other description would read as absent for ever, or be freed.</summary>
        tw_component* Known(Description description)
        {
            if (description == null)
                throw new ArgumentNullException(nameof(description));
            if (descriptions.TryGetValue((long)description.Pointer, out Description known)
                && known == description)
                return description.Pointer;
            throw new ArgumentException(description.Owner == null
                ? $"{description} is not among the Structs in the client's options"
                : $"{description} is nested in another struct, or is from another client");
        }

        /// <summary>Zeros for one value, which last until the next call.</summary>
        byte[] Scratch(int size)
        {
            RefuseInVisit();
            if (scratch.Length <= size)
                scratch = new byte[size + 1];
            Array.Clear(scratch, 0, size);
            return scratch;
        }

        /// <summary>The value as a C struct, which lasts as the scratch does.</summary>
        byte[] Encode<T>(T value) where T : struct, IStruct
        {
            StructCodec<T> codec = StructCodec<T>.Instance;
            fixed (byte* data = Scratch(codec.Size))
                codec.Write(fields, data, ref value);
            return scratch;
        }

        /// <summary>False, with the value unchanged, if there is no data.</summary>
        bool Decode<T>(byte* data, ref T value) where T : struct, IStruct
        {
            if (data != null)
                StructCodec<T>.Instance.Read(fields, data, ref value);
            return data != null;
        }

        static Description DescriptionOf(DynamicStruct value) =>
            value?.Description ?? throw new ArgumentNullException(nameof(value));
    }
}
