// <tickwire/client.h> and what it includes, under the names that they have in C.
// Every type is blittable, so nothing is marshalled, and native code never calls back.
#pragma warning disable 649 // native code assigns the fields

using System;
using System.Runtime.InteropServices;

namespace Tickwire
{
    internal unsafe struct tw_field
    {
        public byte* name;
        public tw_component* of;
        public uint type, offset, size, @as;
        public double precision, min, max;
        public uint motion, sync;
        public byte* was;
        public byte* count_name;
        public uint count_type, count_offset;
    }

    internal unsafe struct tw_component
    {
        public byte* name;
        public tw_field* fields;
        public uint field_count, field_stride, description_size, size, alignment;
        public uint sync, storage, transient, predicted, rewound;
        public byte* was;
        public uint after_state, reserved;
    }

    internal unsafe struct tw_part
    {
        public tw_component* component;
        public byte* value;
    }

    internal struct tw_value
    {
        public uint type, reserved;
        public ulong @as, as_rest; // the 16 bytes of a union
    }

    internal unsafe struct tw_client_options
    {
        public byte* address, session, name, ticket, guest_key;
        public tw_component** components;
        public uint lenient, reserved, timeout_ms, verify, latency_ms, jitter_ms;
        public double loss_percent;
        public ulong seed;
        public byte* client_version, token, find;
    }

    internal unsafe struct tw_column
    {
        public ulong* entities;
        public byte* values;
        public uint count, reserved;
    }

    internal unsafe struct tw_payload
    {
        public byte* name, bytes;
        public uint size, received;
    }

    internal unsafe struct tw_change
    {
        public ulong entity, tick;
        public uint kind, request;
        public tw_component* component;
        public byte* data;
    }

    internal unsafe struct tw_step
    {
        public ulong entity, tick;
        public byte* input;
        public float dt;
        public uint replay;
    }

    internal unsafe struct tw_client_status
    {
        public byte* game;
        public tw_component* input, position;
        public byte* mismatch;
        public ulong player, tick;
        public double drawn_tick;
        public ulong input_tick;
        public uint tick_rate, complete, welcomes, schemas, cause, reserved;
        public double round_trip_ms, jitter_ms, delay_ms, lead_ms;
        public ulong bytes_received, bytes_sent, snapshots_received, snapshots_lost;
        public ulong inputs_sent, late_inputs, predicted, corrections, events_waiting;
        public ulong verified, mismatches;
        public byte* waiting;
        public ulong misfits;
        public byte* misfit, session;
        public ulong transfers;
        public byte* found;
    }

    /// <summary>A result of the type <c>byte</c> is C's <c>bool</c>.</summary>
    internal static unsafe class Native
    {
        public const uint TW_ANGLE = 1, TW_ENTITY = 2;
        public const uint TW_INTERPOLATE = 1, TW_PREDICT = 2;
        public const int TW_MAX_NESTING = 8;

#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "tickwire_client";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr tw_client_connect_sized(
            tw_client_options* options, UIntPtr size);

        [DllImport(Library, CallingConvention = C)]
        public static extern void tw_client_destroy(IntPtr client);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint tw_client_poll(IntPtr client, double now_seconds);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte* tw_client_error(IntPtr client);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte tw_client_send_input(
            IntPtr client, tw_component* component, byte* data);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte tw_client_send_event(
            IntPtr client, tw_component* kind, byte* data);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint tw_client_send_request(
            IntPtr client, tw_component* kind, byte* data);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte* tw_client_get_component(
            IntPtr client, ulong entity, tw_component* component);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte tw_client_column(
            IntPtr client, tw_component* component, tw_column* found);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte tw_client_read_newest(
            IntPtr client, ulong entity, tw_component* component, byte* value);

        [DllImport(Library, CallingConvention = C)]
        public static extern ulong tw_client_parent(IntPtr client, ulong entity);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte tw_client_owns(IntPtr client, ulong entity);

        [DllImport(Library, CallingConvention = C)]
        public static extern tw_component* tw_client_component_named(IntPtr client, byte* name);

        [DllImport(Library, CallingConvention = C)]
        public static extern tw_component* tw_client_component_at(IntPtr client, uint index);

        [DllImport(Library, CallingConvention = C)]
        public static extern tw_component* tw_client_event_named(IntPtr client, byte* name);

        [DllImport(Library, CallingConvention = C)]
        public static extern tw_change* tw_client_next_change(IntPtr client);

        [DllImport(Library, CallingConvention = C)]
        public static extern void tw_client_set_mode(IntPtr client, uint mode);

        [DllImport(Library, CallingConvention = C)]
        public static extern tw_step* tw_client_next_step(IntPtr client);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte* tw_client_predicted_component(
            IntPtr client, ulong entity, tw_component* component);

        [DllImport(Library, CallingConvention = C)]
        public static extern ulong tw_client_predict_spawn(IntPtr client, uint key, tw_part* parts);

        [DllImport(Library, CallingConvention = C)]
        public static extern tw_client_status* tw_client_get_status(IntPtr client);

        [DllImport(Library, CallingConvention = C)]
        public static extern ulong tw_client_bytes_of(IntPtr client, byte* name);

        [DllImport(Library, CallingConvention = C)]
        public static extern long tw_client_socket(IntPtr client);

        [DllImport(Library, CallingConvention = C)]
        public static extern double tw_client_next_poll_seconds(IntPtr client);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte tw_field_get(
            tw_component* component, byte* data, byte* path, tw_value* value);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte tw_field_set(
            tw_component* component, byte* data, byte* path, tw_value* value);
    }

    /// <summary>
    /// Owns a <c>tw_client</c>. Whatever uses that, or a pointer into it, holds this object's lock,
    /// which also keeps the finalizer away.
    /// </summary>
    internal sealed class ClientHandle : SafeHandle
    {
        public ClientHandle(IntPtr client) : base(IntPtr.Zero, true) => SetHandle(client);

        public override bool IsInvalid => handle == IntPtr.Zero;

        public void ThrowIfClosed()
        {
            if (IsClosed)
                throw new ObjectDisposedException(nameof(Client));
        }

        protected override bool ReleaseHandle()
        {
            Native.tw_client_destroy(handle);
            return true;
        }
    }
}
