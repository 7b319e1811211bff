using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;

namespace Tickwire
{
    /// <summary>
    /// The components of a predicted spawn: <c>new Parts { new Bullet(), position }</c>. Clear and
    /// reuse it, and a spawn makes no garbage.
    /// </summary>
    public sealed unsafe class Parts : IReadOnlyCollection<Description>
    {
        const int MaxCount = 1024; // of a game's synced components

        internal struct Part
        {
            public Description Description;
            public int Offset;
        }

        internal readonly List<Part> All = new List<Part>();
        internal byte[] Bytes = new byte[64];
        readonly Fields fields = new Fields();
        int size;

        /// <inheritdoc/>
        public int Count => All.Count;

        /// <summary>Adds a copy of the component or the tag.</summary>
        public void Add<T>(T value) where T : struct, IComponent
        {
            StructCodec<T> codec = StructCodec<T>.Instance;
            Part part = Reserve(codec.Description);
            fixed (byte* data = Bytes)
                codec.Write(fields, data + part.Offset, ref value);
            All.Add(part);
        }

        /// <summary>The same for a struct of any description.</summary>
        public void Add(DynamicStruct value)
        {
            if (value == null)
                throw new ArgumentNullException(nameof(value));
            Part part = Reserve(value.Description);
            Array.Copy(value.Bytes, 0, Bytes, part.Offset, value.Description.Size);
            All.Add(part);
        }

        /// <summary>Removes every part, and keeps the memory.</summary>
        public void Clear()
        {
            All.Clear();
            size = 0;
        }

        /// <inheritdoc/>
        public IEnumerator<Description> GetEnumerator() =>
            All.Select(part => part.Description).GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        Part Reserve(Description description)
        {
            if (Count == MaxCount)
                throw new InvalidOperationException($"a spawn has at most {MaxCount} parts");
            int offset = Codec.Align(size, sizeof(ulong));
            size = offset + description.Size;
            if (Bytes.Length <= size)
                Array.Resize(ref Bytes, 2 * size);
            Array.Clear(Bytes, offset, description.Size);
            return new Part { Description = description, Offset = offset };
        }
    }
}
