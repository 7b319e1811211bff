using System;
using System.Collections.Generic;

namespace Tickwire
{
    /// <summary>Lays out a C struct for the fields that a C# struct visits.</summary>
    internal sealed unsafe class StructLayout
    {
        public static readonly object Lock = new object();

        public readonly List<Member> Members = new List<Member>();
        public readonly int Depth;
        public string Name, Was;
        public int Alignment = 1;
        int size;

        public StructLayout(string name, int depth)
        {
            Name = name;
            Depth = depth;
        }

        public void Add(string name, Codec codec, string countName = null)
        {
            int offset = Codec.Align(size, codec.Alignment);
            size = Codec.CheckSize(offset + codec.Size);
            Alignment = Math.Max(Alignment, codec.Alignment);
            Members.Add(new Member
            {
                Name = Utf8.Check(name, nameof(name)),
                CountName = countName,
                Codec = codec,
                Offset = offset,
            });
        }

        /// <summary>
        /// The description is never freed, since it must outlive every client. The library checks
        /// it when a client lists it.
        /// </summary>
        public Description Finish()
        {
            var memory = new Allocations();
            var fields = (tw_field*)memory.Zeros(Members.Count * sizeof(tw_field));
            for (int i = 0; i < Members.Count; i++)
                fields[i] = Describe(Members[i], memory);
            var component = (tw_component*)memory.Zeros(sizeof(tw_component));
            *component = new tw_component
            {
                name = memory.Text(Name, "a name"),
                was = memory.Text(Was, "a name"),
                fields = fields,
                field_count = (uint)Members.Count,
                field_stride = (uint)sizeof(tw_field),
                description_size = (uint)sizeof(tw_component),
                size = (uint)Codec.Align(Math.Max(size, 1), Alignment), // an element needs a size
                alignment = (uint)Alignment,
            };
            return new Description(component, null);
        }

        static tw_field Describe(Member member, Allocations memory)
        {
            tw_field field = member.Codec.Field;
            field.name = memory.Text(member.Name, "a name");
            field.was = memory.Text(member.Was, "a name");
            field.count_name = memory.Text(member.CountName, "a name");
            field.count_offset = field.count_type == 0 ? 0 : (uint)member.Offset;
            field.offset += (uint)member.Offset;
            return field;
        }

        public sealed class Member
        {
            public string Name, CountName, Was;
            public Codec Codec;
            public int Offset;
        }
    }
}
