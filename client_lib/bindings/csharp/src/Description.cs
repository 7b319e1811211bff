// What a struct holds, for programs that read a game by name.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickwire
{
    /// <summary>What a field holds, or each of its elements.</summary>
    public enum FieldType
    {
#pragma warning disable 1591 // the names say it all
        Bool = 1, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, Quat, Text, Struct,
#pragma warning restore 1591
    }

    /// <summary>Describes a struct: one of the program's own, or one of a server's.</summary>
    public sealed unsafe class Description
    {
        internal readonly tw_component* Pointer;
        internal readonly int Size;
        internal readonly int Nesting; // levels of structs within it

        /// <summary>The client whose memory holds it, or null for the program's own.</summary>
        internal readonly ClientHandle Owner;

        readonly string[] formerNames;

        internal Description(tw_component* described, ClientHandle owner)
        {
            Pointer = described;
            Owner = owner;
            Size = (int)described->size;
            Name = Utf8.Decode(described->name);
            IsPredicted = described->predicted != 0;
            formerNames = Utf8.Decode(described->was)
                .Split((char[])null, StringSplitOptions.RemoveEmptyEntries);
            var fields = new FieldDescription[described->field_count];
            for (int i = 0; i < fields.Length; i++)
                fields[i] = new FieldDescription(
                    (tw_field*)((byte*)described->fields + i * described->field_stride), owner);
            Nesting = fields.Select(each => each.Of?.Nesting + 1 ?? 0).DefaultIfEmpty().Max();
            Fields = Array.AsReadOnly(fields);
        }

        /// <summary>Its name in the game.</summary>
        public string Name { get; }

        /// <summary>A tag has none.</summary>
        public IReadOnlyList<FieldDescription> Fields { get; }

        /// <summary>In a server's description, whether steps can change the component.</summary>
        public bool IsPredicted { get; }

        internal bool HasFormerNames => formerNames.Length > 0;

        /// <summary>The description of one of the program's structs.</summary>
        public static Description Of<T>() where T : struct, IStruct =>
            StructCodec<T>.Instance.Description;

        /// <inheritdoc/>
        public override string ToString() => Name;

        /// <summary>Whether either has the other's name as a former one.</summary>
        internal bool IsRenamed(Description other) =>
            Array.IndexOf(formerNames, other.Name) >= 0
            || Array.IndexOf(other.formerNames, Name) >= 0;
    }

    /// <summary>One field of a <see cref="Description"/>.</summary>
    public sealed unsafe class FieldDescription
    {
        static readonly uint[] ElementSizes = { 0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 16 };

        readonly tw_field source; // whose pointers are not followed later

        internal FieldDescription(tw_field* described, ClientHandle owner)
        {
            source = *described;
            Name = Utf8.Decode(source.name);
            CountName = source.count_type == 0 ? null : Utf8.Decode(source.count_name);
            Of = source.of == null ? null : new Description(source.of, owner);
        }

        /// <summary>Its name in the game.</summary>
        public string Name { get; }

        /// <summary>Of the field, or of each element.</summary>
        public FieldType Type => (FieldType)source.type;

        /// <summary>Of a nested struct, or null.</summary>
        public Description Of { get; }

        /// <summary>For a list, the name under which its length is read. Otherwise null.</summary>
        public string CountName { get; }

        /// <summary>The elements of an array, the bound of a list, or else 1.</summary>
        public int Length => Type == FieldType.Text
            ? 1
            : (int)(source.size / (Of == null ? ElementSizes[source.type] : (uint)Of.Size));

        /// <summary>Of a string in UTF-8, or else zero.</summary>
        public int MaxBytes => Type == FieldType.Text ? (int)source.size - 1 : 0;

        /// <summary>Whether it holds an entity.</summary>
        public bool IsEntity => source.@as == Native.TW_ENTITY;

        /// <summary>Whether it holds radians.</summary>
        public bool IsAngle => source.@as == Native.TW_ANGLE;

        /// <summary>The start of a number's range, unless both ends are zero.</summary>
        public double Min => source.min;

        /// <summary>The end of that range.</summary>
        public double Max => source.max;

        /// <summary>The largest error that a client may see.</summary>
        public double Precision => source.precision;
    }
}
