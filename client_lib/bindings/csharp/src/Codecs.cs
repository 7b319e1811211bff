// A codec copies one kind of C# value to and from its place in a C struct.
using System;
using System.Collections.Generic;
using System.Text;

namespace Tickwire
{
    internal abstract class Codec
    {
        const int MaxSize = 1 << 20; // the library's limit for a struct

        /// <summary>The members of its description, with offsets from the value's start.</summary>
        public tw_field Field;
        public int Size, Alignment;

        public static int Align(long offset, int alignment) =>
            CheckSize((offset + alignment - 1) / alignment * alignment);

        public static int CheckSize(long size) => size <= MaxSize
            ? (int)size
            : throw new ArgumentException($"a struct can have at most {MaxSize} bytes");

        protected void SetShape(FieldType type, int size, int alignment)
        {
            Field.type = (uint)type;
            Field.size = (uint)size;
            Size = size;
            Alignment = alignment;
        }
    }

    internal abstract unsafe class Codec<T> : Codec
    {
        /// <summary>Reuses the arrays and lists that the value has.</summary>
        public abstract void Read(Fields fields, byte* from, ref T value);

        /// <summary>Onto zeros.</summary>
        public abstract void Write(Fields fields, byte* to, ref T value);
    }

    internal sealed unsafe class ScalarCodec<T> : Codec<T>
    {
        public delegate T Reader(byte* from);
        public delegate void Writer(byte* to, T value);

        readonly Reader read;
        readonly Writer write;

        public ScalarCodec(FieldType type, int size, Reader read, Writer write)
        {
            SetShape(type, size, type == FieldType.Quat ? sizeof(float) : size);
            Field.@as = typeof(T) == typeof(Entity) ? Native.TW_ENTITY : 0;
            this.read = read;
            this.write = write;
        }

        public override void Read(Fields fields, byte* from, ref T value) => value = read(from);
        public override void Write(Fields fields, byte* to, ref T value) => write(to, value);
    }

    internal static unsafe class Scalars
    {
        static readonly Codec[] All =
        {
            new ScalarCodec<bool>(FieldType.Bool, 1, p => *p != 0, (p, v) => *(bool*)p = v),
            new ScalarCodec<sbyte>(FieldType.I8, 1, p => *(sbyte*)p, (p, v) => *(sbyte*)p = v),
            new ScalarCodec<short>(FieldType.I16, 2, p => *(short*)p, (p, v) => *(short*)p = v),
            new ScalarCodec<int>(FieldType.I32, 4, p => *(int*)p, (p, v) => *(int*)p = v),
            new ScalarCodec<long>(FieldType.I64, 8, p => *(long*)p, (p, v) => *(long*)p = v),
            new ScalarCodec<byte>(FieldType.U8, 1, p => *p, (p, v) => *p = v),
            new ScalarCodec<ushort>(FieldType.U16, 2, p => *(ushort*)p, (p, v) => *(ushort*)p = v),
            new ScalarCodec<uint>(FieldType.U32, 4, p => *(uint*)p, (p, v) => *(uint*)p = v),
            new ScalarCodec<ulong>(FieldType.U64, 8, p => *(ulong*)p, (p, v) => *(ulong*)p = v),
            new ScalarCodec<float>(FieldType.F32, 4, p => *(float*)p, (p, v) => *(float*)p = v),
            new ScalarCodec<double>(FieldType.F64, 8, p => *(double*)p, (p, v) => *(double*)p = v),
            new ScalarCodec<Quat>(FieldType.Quat, 16, p => *(Quat*)p, (p, v) => *(Quat*)p = v),
            new ScalarCodec<Entity>(
                FieldType.U64, 8, p => new Entity(*(ulong*)p), (p, v) => *(ulong*)p = v.Id),
        };

        public static Codec<T> Of<T>() =>
            (Codec<T>)Array.Find(All, each => each is Codec<T>) ?? throw new ArgumentException(
                $"a {typeof(T).Name} is not a number, a bool, an Entity or a Quat");
    }

    internal sealed unsafe class TextCodec : Codec<string>
    {
        public TextCodec(int maxBytes) => SetShape(FieldType.Text, CheckSize(maxBytes + 1L), 1);

        public override void Read(Fields fields, byte* from, ref string value) =>
            value = fields.Strings.Get(from, Size);

        public override void Write(Fields fields, byte* to, ref string value)
        {
            string text = value ?? "";
            if (text.IndexOf('\0') >= 0)
                throw fields.CannotHold("a NUL character");
            if (Encoding.UTF8.GetByteCount(text) >= Size)
                throw fields.CannotHold($"more than {Size - 1} bytes of UTF-8");
            fixed (char* characters = text)
                Encoding.UTF8.GetBytes(characters, text.Length, to, Size - 1);
        }
    }

    internal sealed unsafe class ArrayCodec<T> : Codec<T[]>
    {
        readonly Codec<T> element;
        readonly int length;

        public ArrayCodec(Codec<T> element, int length)
        {
            this.element = element;
            this.length = length;
            Field = element.Field;
            SetShape((FieldType)Field.type, CheckSize((long)length * element.Size),
                element.Alignment);
        }

        public override void Read(Fields fields, byte* from, ref T[] value)
        {
            T[] items = value != null && value.Length == length ? value : new T[length];
            for (int i = 0; i < length; i++)
                element.Read(fields, from + i * element.Size, ref items[i]);
            value = items;
        }

        public override void Write(Fields fields, byte* to, ref T[] value)
        {
            T[] items = value ?? Array.Empty<T>();
            if (items.Length > length)
                throw fields.CannotHold($"more than {length} elements");
            for (int i = 0; i < items.Length; i++)
                element.Write(fields, to + i * element.Size, ref items[i]);
        }
    }

    /// <summary>In C a list is a count of 32 bits, and then an array.</summary>
    internal sealed unsafe class ListCodec<T> : Codec<List<T>>
    {
        readonly Codec<T> element;
        readonly int bound, start;

        public ListCodec(Codec<T> element, int bound)
        {
            this.element = element;
            this.bound = bound;
            Alignment = start = Math.Max(sizeof(uint), element.Alignment);
            Size = CheckSize(start + (long)bound * element.Size);
            Field = element.Field;
            Field.offset = (uint)start;
            Field.size = (uint)(Size - start);
            Field.count_type = (uint)FieldType.U32;
        }

        public override void Read(Fields fields, byte* from, ref List<T> value)
        {
            int count = (int)Math.Min(*(uint*)from, bound);
            List<T> items = value ?? new List<T>(count);
            if (items.Count > count)
                items.RemoveRange(count, items.Count - count);
            for (int i = 0; i < count; i++)
            {
                if (i == items.Count)
                    items.Add(default(T));
                T item = items[i];
                element.Read(fields, from + start + i * element.Size, ref item);
                items[i] = item;
            }
            value = items;
        }

        public override void Write(Fields fields, byte* to, ref List<T> value)
        {
            int count = value?.Count ?? 0;
            if (count > bound)
                throw fields.CannotHold($"more than {bound} elements");
            *(uint*)to = (uint)count;
            for (int i = 0; i < count; i++)
            {
                T item = value[i];
                element.Write(fields, to + start + i * element.Size, ref item);
            }
        }
    }

    internal sealed unsafe class StructCodec<T> : Codec<T> where T : struct, IStruct
    {
        static volatile StructCodec<T> instance;

        readonly StructLayout layout;

        StructCodec(int depth)
        {
            CheckNesting(depth); // first, since a struct may hold a list of its own type
            layout = new StructLayout(typeof(T).Name, depth);
            T zero = default(T);
            new Fields().Visit(layout, Fields.Mode.Describe, null, ref zero);
            Description = layout.Finish();
            CheckNesting(Description.Nesting);
            SetShape(FieldType.Struct, Description.Size, layout.Alignment);
            Field.of = Description.Pointer;
        }

        /// <summary>There is only one, since the library knows a struct by its address.</summary>
        public static StructCodec<T> Instance => instance ?? Create(0);

        public Description Description { get; }

        public static StructCodec<T> Create(int depth)
        {
            lock (StructLayout.Lock)
                return instance ?? (instance = new StructCodec<T>(depth));
        }

        public override void Read(Fields fields, byte* from, ref T value) =>
            fields.Visit(layout, Fields.Mode.Read, from, ref value);

        public override void Write(Fields fields, byte* to, ref T value) =>
            fields.Visit(layout, Fields.Mode.Write, to, ref value);

        static void CheckNesting(int levels)
        {
            if (levels > Native.TW_MAX_NESTING)
                throw new ArgumentException(
                    $"{typeof(T).Name} is nested more than {Native.TW_MAX_NESTING} deep");
        }
    }
}
