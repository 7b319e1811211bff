// How a struct tells the binding of its fields, with no reflection and no unsafe code of its own.
using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>A struct that the game has too. <c>tickwire-ctl types</c> writes these.</summary>
    public interface IStruct
    {
        /// <summary>Passes each field to <paramref name="fields"/>, always in one order.</summary>
        void Visit(Fields fields);
    }

    /// <summary>A component that the game syncs.</summary>
    public interface IComponent : IStruct { }

    /// <summary>The game's input.</summary>
    public interface IInput : IStruct { }

    /// <summary>An event or an answer that the server sends.</summary>
    public interface IServerEvent : IStruct { }

    /// <summary>An event or a request that a client sends.</summary>
    public interface IClientEvent : IStruct { }

    /// <summary>
    /// Describes, reads or writes the fields that an <see cref="IStruct"/> passes to it. Their
    /// names are those in the game.
    /// </summary>
    public sealed unsafe class Fields
    {
        internal enum Mode { Idle, Describe, Read, Write }

        struct Cursor
        {
            public Mode Mode;
            public StructLayout Layout;
            public byte* Data;
            public int Next;
        }

        Cursor at;
        StringCache strings;

        internal Fields() { }

        internal bool IsVisiting => at.Mode != Mode.Idle;

        internal StringCache Strings => strings ?? (strings = new StringCache());

        bool IsDescribing => at.Mode == Mode.Describe;

        /// <summary>The struct's name in the game, if that is not its name in C#.</summary>
        public void Name(string name)
        {
            if (IsDescribing)
                at.Layout.Name = Utf8.Check(name, nameof(name));
        }

        /// <summary>
        /// Earlier names of the last field, or of the struct if it comes before any field. They are
        /// separated by spaces.
        /// </summary>
        public void Was(string names)
        {
            if (IsDescribing && at.Layout.Members.Count == 0)
                at.Layout.Was = names;
            else if (IsDescribing)
                at.Layout.Members[at.Layout.Members.Count - 1].Was = names;
        }

        /// <summary>A number, a bool, an <see cref="Entity"/> or a <see cref="Quat"/>.</summary>
        public void Value<T>(string name, ref T value) where T : struct
        {
            if (IsDescribing)
                at.Layout.Add(name, Scalars.Of<T>());
            else
                Copy(ref value);
        }

        /// <summary>A string of up to <paramref name="maxBytes"/> in UTF-8.</summary>
        public void Text(string name, ref string value, int maxBytes)
        {
            if (IsDescribing)
                at.Layout.Add(name, new TextCodec(AtLeast(0, maxBytes, name)));
            else
                Copy(ref value);
        }

        /// <summary>A nested struct.</summary>
        public void Struct<T>(string name, ref T value) where T : struct, IStruct
        {
            if (IsDescribing)
                at.Layout.Add(name, Nested<T>());
            else
                Copy(ref value);
        }

        /// <summary>An array of numbers, bools, entities or quaternions.</summary>
        public void Array<T>(string name, ref T[] value, int length) where T : struct
        {
            if (IsDescribing)
                at.Layout.Add(name, new ArrayCodec<T>(Scalars.Of<T>(), AtLeast(1, length, name)));
            else
                Copy(ref value);
        }

        /// <summary>An array of structs.</summary>
        public void StructArray<T>(string name, ref T[] value, int length) where T : struct, IStruct
        {
            if (IsDescribing)
                at.Layout.Add(name, new ArrayCodec<T>(Nested<T>(), AtLeast(1, length, name)));
            else
                Copy(ref value);
        }

        /// <summary>
        /// A list of numbers, bools, entities or quaternions. By default its count has its name
        /// with <c>_count</c> added.
        /// </summary>
        public void List<T>(string name, ref List<T> value, int bound, string countName = null)
            where T : struct
        {
            if (IsDescribing)
                AddList(name, Scalars.Of<T>(), bound, countName);
            else
                Copy(ref value);
        }

        /// <summary>A list of structs.</summary>
        public void StructList<T>(
            string name, ref List<T> value, int bound, string countName = null)
            where T : struct, IStruct
        {
            if (IsDescribing)
                AddList(name, Nested<T>(), bound, countName);
            else
                Copy(ref value);
        }

        internal void Visit<T>(StructLayout layout, Mode mode, byte* data, ref T value)
            where T : struct, IStruct
        {
            Cursor outer = at;
            at = new Cursor { Mode = mode, Layout = layout, Data = data };
            try
            {
                value.Visit(this);
                if (!IsDescribing && at.Next != layout.Members.Count)
                    throw Inconsistent();
            }
            finally
            {
                at = outer;
            }
        }

        internal ArgumentException CannotHold(string what) => new ArgumentException(
            $"{at.Layout.Name}.{at.Layout.Members[at.Next - 1].Name} cannot hold {what}");

        static int AtLeast(int least, int size, string name) => size >= least
            ? size
            : throw new ArgumentException($"{name} needs a size of at least {least}");

        Codec<T> Nested<T>() where T : struct, IStruct =>
            StructCodec<T>.Create(at.Layout.Depth + 1);

        void AddList<T>(string name, Codec<T> element, int bound, string countName) =>
            at.Layout.Add(name, new ListCodec<T>(element, AtLeast(1, bound, name)),
                countName ?? name + "_count");

        /// <summary>The layout decides every size, so no visit can reach past the struct.</summary>
        void Copy<T>(ref T value)
        {
            if (!IsVisiting)
                throw new InvalidOperationException("Fields can be used only during a Visit");
            List<StructLayout.Member> members = at.Layout.Members;
            StructLayout.Member member = at.Next < members.Count ? members[at.Next++] : null;
            Codec<T> codec = member?.Codec as Codec<T> ?? throw Inconsistent();
            if (at.Mode == Mode.Read)
                codec.Read(this, at.Data + member.Offset, ref value);
            else
                codec.Write(this, at.Data + member.Offset, ref value);
        }

        InvalidOperationException Inconsistent() => new InvalidOperationException(
            $"the Visit of {at.Layout.Name} must pass the same fields every time");
    }
}
