// Reading the mirror. Every value is a copy, so nothing that a program keeps can dangle.
using System;

namespace Tickwire
{
    public sealed unsafe partial class Client
    {
        /// <summary>Every entity in the mirror, in no lasting order.</summary>
        public EntityList Entities
        {
            get { lock (handle) return List(null); }
        }

        /// <summary>Every entity that has the component, with its value.</summary>
        public Column<T> Each<T>() where T : struct, IComponent => new Column<T>(With<T>());

        /// <summary>Every entity that has the component.</summary>
        public EntityList With<T>() where T : struct, IComponent => With(Description.Of<T>());

        /// <summary>The same for any description.</summary>
        public EntityList With(Description component)
        {
            lock (handle)
                return List(Known(component));
        }

        /// <summary>Whether the entity has the component or the tag.</summary>
        public bool Has<T>(Entity entity) where T : struct, IComponent
        {
            lock (handle)
                return Drawn(entity, Description.Of<T>()) != null;
        }

        /// <summary>The value to draw. Throws if the entity has none.</summary>
        public T Get<T>(Entity entity) where T : struct, IComponent => TryGet(entity, out T value)
            ? value
            : throw new InvalidOperationException($"{entity} has no {Description.Of<T>()}");

        /// <summary>The same by any description, or null if the entity has none.</summary>
        public DynamicStruct Get(Entity entity, Description component)
        {
            lock (handle)
            {
                byte* data = Drawn(entity, component);
                return data == null ? null : new DynamicStruct(component, data);
            }
        }

        /// <summary>The value to draw, if the entity has one.</summary>
        public bool TryGet<T>(Entity entity, out T value) where T : struct, IComponent
        {
            value = default(T);
            return CopyTo(entity, ref value);
        }

        /// <summary>As TryGet, but it reuses the arrays and lists that the value has.</summary>
        public bool CopyTo<T>(Entity entity, ref T value) where T : struct, IComponent
        {
            lock (handle)
                return Decode(Drawn(entity, Description.Of<T>()), ref value);
        }

        /// <summary>The value at the newest tick: not interpolated, and not predicted.</summary>
        public bool TryGetNewest<T>(Entity entity, out T value) where T : struct, IComponent
        {
            value = default(T);
            return CopyNewestTo(entity, ref value);
        }

        /// <summary>The same, but it reuses the arrays and lists that the value has.</summary>
        public bool CopyNewestTo<T>(Entity entity, ref T value) where T : struct, IComponent
        {
            Description component = Description.Of<T>();
            lock (handle)
                fixed (byte* data = Scratch(component.Size))
                    return ReadNewest(entity, component, data) && Decode(data, ref value);
        }

        /// <summary>The same by any description, or null if the entity has none.</summary>
        public DynamicStruct GetNewest(Entity entity, Description component)
        {
            var value = new DynamicStruct(component);
            lock (handle)
                fixed (byte* data = value.Bytes)
                    return ReadNewest(entity, component, data) ? value : null;
        }

        /// <summary>Whether the entity is in the mirror, and belongs to this player.</summary>
        public bool Owns(Entity entity)
        {
            lock (handle)
                return Native.tw_client_owns(Pointer, entity.Id) != 0;
        }

        /// <summary>The entity's parent, which may be absent from the mirror, or none.</summary>
        public Entity ParentOf(Entity entity)
        {
            lock (handle)
                return new Entity(Native.tw_client_parent(Pointer, entity.Id));
        }

        internal Entity EntityAt(EntityList list, int index)
        {
            lock (handle)
            {
                CheckCurrent(list.Poll);
                return new Entity(list.Column.entities[index]);
            }
        }

        internal Row<T> RowAt<T>(EntityList list, int index) where T : struct, IComponent
        {
            T value = default(T);
            lock (handle)
            {
                CheckCurrent(list.Poll);
                Decode(list.Column.values + (long)index * StructCodec<T>.Instance.Size, ref value);
                return new Row<T>(new Entity(list.Column.entities[index]), value);
            }
        }

        void CheckCurrent(long poll)
        {
            handle.ThrowIfClosed();
            if (poll != polls)
                throw new InvalidOperationException("a list of entities lasts until the next poll");
        }

        /// <summary>A struct that is unbound, or a stale description, lists nothing.</summary>
        EntityList List(tw_component* component)
        {
            tw_column found;
            bool isListed = Native.tw_client_column(Pointer, component, &found) != 0;
            if (!isListed || component != null && found.values == null)
                found = default(tw_column);
            return new EntityList(this, polls, found);
        }

        byte* Drawn(Entity entity, Description component) =>
            Native.tw_client_get_component(Pointer, entity.Id, Known(component));

        bool ReadNewest(Entity entity, Description component, byte* data) =>
            Native.tw_client_read_newest(Pointer, entity.Id, Known(component), data) != 0;
    }
}
