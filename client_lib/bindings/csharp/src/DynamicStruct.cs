using System;
using System.Globalization;
using System.Linq;
using System.Runtime.InteropServices;

namespace Tickwire
{
    /// <summary>A copy of a struct, whose fields are read and written by name.</summary>
    public sealed unsafe class DynamicStruct
    {
        /// <summary>Never empty, so that it has an address.</summary>
        internal readonly byte[] Bytes;

        /// <summary>A struct whose fields are all zero.</summary>
        public DynamicStruct(Description description)
        {
            Description = description ?? throw new ArgumentNullException(nameof(description));
            Bytes = new byte[description.Size + 1];
        }

        internal DynamicStruct(Description description, byte* data) : this(description)
        {
            if (data != null)
                Marshal.Copy((IntPtr)data, Bytes, 0, description.Size);
        }

        /// <summary>What it holds.</summary>
        public Description Description { get; }

        object Lock => (object)Description.Owner ?? Bytes;

        tw_component* Described
        {
            get
            {
                Description.Owner?.ThrowIfClosed();
                return Description.Pointer;
            }
        }

        /// <summary>
        /// The field at a path such as <c>x</c> or <c>items[3].count</c>. It reads as a bool, a
        /// long, a ulong, a double, a string, an <see cref="Entity"/> or a <see cref="Quat"/>, and
        /// takes any number that it can hold. A list grows to take in the element that is written.
        /// </summary>
        public object this[string path]
        {
            get
            {
                tw_value value;
                lock (Lock)
                    fixed (byte* data = Bytes, name = Utf8.Encode(path, nameof(path)))
                        return Native.tw_field_get(Described, data, name, &value) != 0
                            ? Box(&value, path)
                            : throw new ArgumentException($"{Description} has no value at {path}");
            }
            set
            {
                byte[] encoded = value is string ? Utf8.Encode((string)value, path) : null;
                lock (Lock)
                    fixed (byte* data = Bytes, name = Utf8.Encode(path, nameof(path)))
                    fixed (byte* text = encoded)
                    {
                        tw_value given = Unbox(value, text);
                        if (given.type == 0
                            || Native.tw_field_set(Described, data, name, &given) == 0)
                            throw new ArgumentException(
                                $"{Description} has no field {path} that can hold '{value}'");
                    }
            }
        }

        /// <summary>Whether it is a <typeparamref name="T"/>.</summary>
        public bool Is<T>() where T : struct, IStruct => Description == Description.Of<T>();

        /// <summary>Its value, if it is of that type.</summary>
        public T As<T>() where T : struct, IStruct
        {
            if (!Is<T>())
                throw new InvalidCastException($"{Description} is not a {typeof(T).Name}");
            T value = default(T);
            fixed (byte* data = Bytes)
                StructCodec<T>.Instance.Read(new Fields(), data, ref value);
            return value;
        }

        /// <summary>Its type is zero if no field can hold the value.</summary>
        static tw_value Unbox(object boxed, byte* text)
        {
            var value = default(tw_value);
            void* content = &value.@as;
            FieldType type = TypeOf(boxed);
            value.type = (uint)type;
            if (type == FieldType.Text)
                *(byte**)content = text;
            else if (type == FieldType.Quat)
                *(Quat*)content = (Quat)boxed;
            else if (type == FieldType.Bool)
                *(bool*)content = (bool)boxed;
            else if (type == FieldType.F64)
                *(double*)content = Convert.ToDouble(boxed, CultureInfo.InvariantCulture);
            else if (type == FieldType.I64)
                *(long*)content = Convert.ToInt64(boxed, CultureInfo.InvariantCulture);
            else if (type == FieldType.U64)
                *(ulong*)content = boxed is Entity ? ((Entity)boxed).Id : (ulong)boxed;
            return value;
        }

        static FieldType TypeOf(object boxed)
        {
            TypeCode code = Convert.GetTypeCode(boxed);
            return boxed is string ? FieldType.Text
                : boxed is Quat ? FieldType.Quat
                : boxed is bool ? FieldType.Bool
                : boxed is float || boxed is double ? FieldType.F64
                : boxed is ulong || boxed is Entity ? FieldType.U64
                : code >= TypeCode.SByte && code <= TypeCode.Int64 ? FieldType.I64
                : 0;
        }

        object Box(tw_value* value, string path)
        {
            void* content = &value->@as;
            switch ((FieldType)value->type)
            {
                case FieldType.Text: return Utf8.Decode(*(byte**)content);
                case FieldType.Quat: return *(Quat*)content;
                case FieldType.Bool: return *(bool*)content;
                case FieldType.F64: return *(double*)content;
                case FieldType.I64: return *(long*)content;
                default: return IsEntity(path) ? (object)new Entity(value->@as) : value->@as;
            }
        }

        bool IsEntity(string path)
        {
            FieldDescription field = null;
            foreach (string name in path.Split('.').Select(part => part.Split('[')[0]))
                field = (field?.Of ?? Description).Fields.FirstOrDefault(each => each.Name == name);
            return field != null && field.IsEntity;
        }
    }
}
