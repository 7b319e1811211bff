// The values that a field may hold beside numbers, bools and strings.
using System;

namespace Tickwire
{
    /// <summary>An entity's id, which is the same on the server and in every client.</summary>
    public readonly struct Entity : IEquatable<Entity>
    {
        /// <summary>The entity with this id.</summary>
        public Entity(ulong id) => Id = id;

        /// <summary>No entity. This is the default value.</summary>
        public static Entity None => default(Entity);

        /// <summary>Zero for no entity.</summary>
        public ulong Id { get; }

        /// <summary>Whether the ids are equal.</summary>
        public static bool operator ==(Entity left, Entity right) => left.Id == right.Id;

        /// <summary>Whether the ids differ.</summary>
        public static bool operator !=(Entity left, Entity right) => left.Id != right.Id;

        /// <inheritdoc/>
        public bool Equals(Entity other) => Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is Entity && Equals((Entity)obj);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => Id == 0 ? "no entity" : $"entity {Id}";
    }

    /// <summary>A rotation, as a quaternion of unit length.</summary>
    public struct Quat
    {
#pragma warning disable 1591 // the names say it all
        public float X, Y, Z, W;
#pragma warning restore 1591

        /// <summary>The rotation with these parts.</summary>
        public Quat(float x, float y, float z, float w)
        {
            X = x;
            Y = y;
            Z = z;
            W = w;
        }

        /// <inheritdoc/>
        public override string ToString() => $"({X}, {Y}, {Z}, {W})";
    }
}
